/** No two accounts of a workspace share a name, since a person picks the account to trade by it. */
import { sha256 } from '../platform/secrets.js';
import { foldName } from './fold-name.js';

export const MAX_NAME_LENGTH = 80;
const NUMBERED = Array.from({ length: 50 }, (_, index) => String(index + 2));

/** Hashed, because folding can make a name many times longer. */
export const nameKeyOf = (name: string) => sha256(foldName(name));

/** The name and then its stand-ins, the best first: "Main", "Main (12345678)", "Main (2)" and so on. */
export function namesLike(name: string, login: string): string[] {
  const marks = name.includes(login) ? NUMBERED : [login, ...NUMBERED];
  return [name, ...marks.map((mark) => withSuffix(name, ` (${mark})`))];
}

function withSuffix(name: string, suffix: string): string {
  // The cut must not leave half of a character that takes two code units.
  return name.slice(0, MAX_NAME_LENGTH - suffix.length).replace(/\p{Cs}$/u, '') + suffix;
}
