/** The statements behind the log's filters. None reads more than a bounded stretch of one index. */
import { laneTicker } from '../../execution/instructions/scope.js';
import type { AlertFilter } from './alerts.dto.js';

/** Several filters can agree on few alerts or none, so a page looks at no more than this many. */
const MAX_CANDIDATES = 5000;

export interface Statement {
  sql: string;
  parameters: unknown[];
}

/** `account` is an id by now. */
export function candidateCount({ state, reason, account, symbol, limit }: AlertFilter): number {
  return [state, reason, account, symbol].filter(Boolean).length > 1 ? MAX_CANDIDATES : limit + 1;
}

/** The ids of the newest alerts that pass the filter which is likely to be the narrowest. */
export function candidates(hook: string, filter: AlertFilter): Statement {
  const count = candidateCount(filter);
  const stretches = indexesFor(filter).map(({ table, index, column, value }) => {
    const id = table === 'alerts' ? 'id' : 'alert_id';
    return {
      sql: `(SELECT DISTINCT ${id} AS id FROM ${table} FORCE INDEX (${table}_by_${index})
        WHERE hook_id = ? AND ${column} = ? AND ${id} < ? ORDER BY ${id} DESC LIMIT ${count})`,
      parameters: [hook, value, filter.before ?? 'z'],
    };
  });
  return {
    sql: `SELECT id FROM (${stretches.map(({ sql }) => sql).join(' UNION ')}) found ORDER BY id DESC LIMIT ${count}`,
    parameters: stretches.flatMap(({ parameters }) => parameters),
  };

  function indexesFor({ state, reason, account, symbol }: AlertFilter) {
    const byState = [{ table: 'alerts', index: 'state', column: 'state', value: state }];
    if (reason) {
      return ['alerts', 'deliveries'].map((table) => ({ table, index: 'reason', column: 'reason', value: reason }));
    }
    if (state && state !== 'accepted') return byState;
    if (symbol) return [{ table: 'alerts', index: 'ticker', column: 'ticker', value: laneTicker(symbol) }];
    if (account) return [{ table: 'deliveries', index: 'hook', column: 'account_id', value: account }];
    return state ? byState : [{ table: 'alerts', index: 'hook', column: 'hook_id', value: hook }];
  }
}

/** What follows `SELECT * FROM alerts`, to get those of the candidates that pass every filter. */
export function matches(ids: string[], { state, reason, account, symbol, limit }: AlertFilter): Statement {
  const conditions: [string, unknown][] = [['id IN (?)', ids]];
  if (state) conditions.push(['state = ?', state]);
  if (symbol) conditions.push(['ticker = ?', laneTicker(symbol)]);
  // A reason picked the candidates. With an account, it has to be that account's.
  const delivered = `(SELECT COUNT(*) FROM deliveries d FORCE INDEX (deliveries_by_hook) WHERE d.hook_id = alerts.hook_id
    AND d.alert_id = alerts.id AND ${reason ? '(d.account_id, d.reason) = (?)' : 'd.account_id = ?'}) > 0`;
  if (account) conditions.push([delivered, reason ? [account, reason] : account]);
  return {
    sql: `FORCE INDEX (PRIMARY) WHERE ${conditions.map(([sql]) => sql).join(' AND ')} ORDER BY id DESC LIMIT ${limit + 1}`,
    parameters: conditions.map(([, value]) => value),
  };
}
