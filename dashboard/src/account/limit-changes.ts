import type { BodyOf, Schemas } from '../api/client';

type Limits = Schemas['Limits'];
export type LimitChanges = BodyOf<'change_account_limits'>;

const isRule = (value: unknown): value is object => value instanceof Object && !Array.isArray(value);

/**
 * The gateway replaces a rule such as the daily loss whole, so the parts of it that were not edited come from `latest`.
 * In `edits`, null is a field that was emptied.
 */
export function wholeRules(edits: object, latest: Limits): LimitChanges {
  const rules = Object.entries(edits).map(([name, edit]: [string, unknown]) => {
    if (!isRule(edit)) return [name, edit];
    const stored: unknown = latest[name as keyof Limits];
    const parts = Object.entries({ ...(isRule(stored) && stored), ...edit }).filter(([, part]) => part !== null);
    const hasSize = parts.some(([part]) => part === 'percent' || part === 'amount');
    return [name, hasSize ? Object.fromEntries(parts) : null];
  });
  return Object.fromEntries(rules) as LimitChanges;
}
