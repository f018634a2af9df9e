import { ApiError } from '../../platform/errors.js';
import type { Operator } from '../runtime/operator.js';
import { reworded } from '../runtime/rewording.js';
import { optionFor } from './options.js';

/** A refusal with names in place of ids, and options in place of fields. */
export async function refusalForPerson(operator: Operator, error: unknown): Promise<unknown> {
  if (!(error instanceof ApiError)) return error;
  if (error.code === 'no_such_copier') return new Error('No copier has this name. `fillgate copiers list` shows them.');
  const problems = (error.extra.problems ?? []).map(({ field, message }) => `${optionFor(field) ?? field} ${message}.`);
  const text = problems.length > 0 ? [...new Set(problems)].join(' ') : error.message;
  return new Error(await reworded(operator, text), { cause: error });
}
