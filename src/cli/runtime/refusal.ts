import { ApiError } from '../../platform/errors.js';
import type { Operator } from './operator.js';
import { reworded } from './rewording.js';

/** What a person types for a field of a call. */
export type OptionFor = (field: string) => string | undefined;

const NOT_FOUND: Partial<Record<ApiError['code'], string>> = {
  no_such_copier: 'No copier has this name. `fillgate copiers list` shows them.',
  no_such_trade: 'No trade has this id. `fillgate trades list` shows them.',
};

/** A refusal with names in place of ids, and options in place of fields. */
export async function refusalForPerson(operator: Operator, error: unknown, optionFor: OptionFor): Promise<unknown> {
  if (!(error instanceof ApiError)) return error;
  const notFound = NOT_FOUND[error.code];
  if (notFound) return new Error(notFound);
  const problems = (error.extra.problems ?? []).map(({ field, message }) => `${optionFor(field) ?? field} ${message}.`);
  const text = problems.length > 0 ? [...new Set(problems)].join(' ') : error.message;
  return new Error(await reworded(operator, text), { cause: error });
}
