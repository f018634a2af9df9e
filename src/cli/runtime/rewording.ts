/** The gateway's messages have ids and fields in them. A person is shown names and plain words. */
import { Names } from '../../platform/names/names.js';
import { namedIn, textForPerson } from '../../wording/for-person.js';
import type { Operator } from './operator.js';
import { printable } from './output.js';

export type Reword = (message: string) => string;

/** Looks up the names for `messages`, and returns what rewords any of them. */
export async function rewording(operator: Operator, messages: readonly string[]): Promise<Reword> {
  const names = await operator.services.get(Names).of('all', messages.flatMap(namedIn));
  return (message) => printable(textForPerson(message, names));
}

export async function reworded(operator: Operator, message: string): Promise<string> {
  return (await rewording(operator, [message]))(message);
}
