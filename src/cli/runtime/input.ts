/** What a command reads from the person who ran it. Questions go to standard error, like all but the result. */
import { buffer } from 'node:stream/consumers';
import { decodeText } from './text.js';

const CONTEXT = { output: process.stderr };

export const canAsk = (): boolean => process.stdin.isTTY;

export async function ask(message: string): Promise<string> {
  const { default: input } = await import('@inquirer/input');
  return input({ message, required: true }, CONTEXT);
}

/** The answer may be empty. `problemWith` names what is wrong with one, and the person is asked again. */
export async function askOptional(
  message: string,
  problemWith: (typed: string) => string | undefined,
): Promise<string> {
  const { default: input } = await import('@inquirer/input');
  const validate = (typed: string) => typed.trim() === '' || (problemWith(typed) ?? true);
  return (await input({ message, validate }, CONTEXT)).trim();
}

/** A script has nobody to ask, and means what it says. */
export async function confirm(question: string): Promise<boolean> {
  return !canAsk() || /^\s*y(es)?\s*$/i.test(await ask(`${question} (yes or no)`));
}

export async function askSecret(message: string): Promise<string> {
  const { default: password } = await import('@inquirer/password');
  return password({ message, mask: true }, CONTEXT);
}

/** All of standard input but the line break that ends it. Spaces stay: they can be part of a password. */
export async function readStandardInput(): Promise<string> {
  return decodeText(await buffer(process.stdin), 'Standard input').replace(/[\r\n]+$/, '');
}
