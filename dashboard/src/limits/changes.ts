/** Saves a part of an account's limits without undoing what others have changed meanwhile. */
import { answerOf, at, type BodyOf, http, Refusal, type Schemas } from '../api/client';

type Limits = Schemas['Limits'];
export type LimitChanges = Omit<BodyOf<'change_account_limits'>, 'expected'>;

const MAX_TRIES = 3;

/** `change` is given the limits as they are now. If those that it names change before the write, it is asked again. */
export async function saveLimits(account: string, change: (latest: Limits) => LimitChanges) {
  const here = at({ account });
  for (let tries = 1; ; tries++) {
    const latest = await answerOf(http.GET('/v1/accounts/{account}/limits', here));
    const changes = change(latest);
    const names = Object.keys(changes) as (keyof Limits)[];
    const expected = Object.fromEntries(names.map((name) => [name, latest[name] ?? null]));
    try {
      return await http.PATCH('/v1/accounts/{account}/limits', { ...here, body: { ...changes, expected } });
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'limits_changed') || tries === MAX_TRIES) throw error;
    }
  }
}

/** A row that is added again, after a lost answer, stands once. Null removes a list that ends up empty. */
export function editedList<Row>(list: Row[] | undefined, { added, removed }: { added?: Row; removed?: Row }) {
  const rows = (list ?? []).filter((row) => JSON.stringify(row) !== JSON.stringify(removed ?? added));
  if (added) rows.push(added);
  return rows.length > 0 ? rows : null;
}
