/** The gateway's messages have ids and fields in them. A person is shown names and options. */
import { ApiError } from '../../platform/errors.js';
import { Names } from '../../platform/names/names.js';
import { namedIn, textForPerson } from '../../wording/for-person.js';
import type { Operator } from '../runtime/operator.js';
import { printable } from '../runtime/output.js';
import { optionFor } from './options.js';

export type Reword = (message: string) => string;

/** Looks up the names for `messages`, and returns what rewords any of them. */
export async function rewording(operator: Operator, messages: readonly string[]): Promise<Reword> {
  const names = await operator.services.get(Names).of('all', messages.flatMap(namedIn));
  return (message) => printable(textForPerson(message, names));
}

export async function refusalForPerson(operator: Operator, error: unknown): Promise<unknown> {
  if (!(error instanceof ApiError)) return error;
  if (error.code === 'no_such_copier') return new Error('No copier has this name. `fillgate copiers list` shows them.');
  const problems = (error.extra.problems ?? []).map(({ field, message }) => `${optionFor(field) ?? field} ${message}.`);
  const text = problems.length > 0 ? [...new Set(problems)].join(' ') : error.message;
  return new Error((await rewording(operator, [text]))(text), { cause: error });
}
