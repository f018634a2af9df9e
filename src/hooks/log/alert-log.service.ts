import { Injectable } from '@nestjs/common';
import { DeliveryLog } from '../../execution/deliveries/delivery-log.js';
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { laneTicker } from '../../execution/instructions/scope.js';
import { toPage } from '../../platform/api/fields.js';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { ApiError } from '../../platform/errors.js';
import { isId } from '../../platform/ids.js';
import type { Hook } from '../setup/hook.entity.js';
import { requireTarget } from '../setup/targets.js';
import { Alert } from './alert.entity.js';
import { alertHead, alertView, type AlertFilter, type AlertPage, type AlertView } from './alerts.dto.js';
import { LogAllowances } from './log-allowances.js';
import { STATES_OF, type Outcome } from './outcomes.js';

/** Several filters can agree on few alerts or none, so a page looks at no more than this many. */
const MAX_CANDIDATES = 5000;
/** Dry runs have outcomes too, and a page passes over this many of them before it comes out short. */
const ROOM_FOR_DRY_RUNS = 200;
const MAX_RESENDS_LISTED = 50;

@Injectable()
export class AlertLog {
  private readonly alerts: Table<Alert>;

  constructor(
    private readonly db: Database,
    private readonly allowances: LogAllowances,
    private readonly deliveries: DeliveryLog,
  ) {
    this.alerts = db.table(Alert);
  }

  async find(hook: string, id: string): Promise<{ alert: Alert; deliveries: Delivery[] }> {
    const [alert] = isId('alr', id) ? await this.alerts.select('WHERE id = ? AND hook_id = ?', [id, hook]) : [];
    if (!alert)
      throw new ApiError('no_such_alert', 'The hook has no alert with this id. list_hook_alerts shows its log.');
    return { alert, deliveries: await this.deliveries.of([id]) };
  }

  async view(hook: string, id: string): Promise<AlertView> {
    const { alert, deliveries } = await this.find(hook, id);
    const resends = await this.alerts.select(
      "FORCE INDEX (alerts_by_original) WHERE original_id = ? AND source = 'resend' ORDER BY id DESC LIMIT ?",
      [id, MAX_RESENDS_LISTED],
    );
    return alertView(alert, deliveries, resends);
  }

  async page(hook: Hook, asked: AlertFilter): Promise<AlertPage> {
    const [found, dropped] = await Promise.all([this.search(hook, asked), this.allowances.droppedBy(hook.id)]);
    return { ...found, dropped };
  }

  async anyAcceptedAfter(hook: string, alert: string): Promise<boolean> {
    const sql = "SELECT 1 FROM alerts WHERE hook_id = ? AND state = 'accepted' AND id > ? LIMIT 1";
    return (await this.db.query(sql, [hook, alert])).length > 0;
  }

  private async search(hook: Hook, asked: AlertFilter): Promise<Omit<AlertPage, 'dropped'>> {
    // An id need not be a target's any more.
    const named = asked.account;
    const account = named === undefined || isId('acc', named) ? named : requireTarget(hook.targets, named).account;
    const filter = { ...asked, account };

    const ids = await this.candidates(hook.id, filter);
    if (ids.length === 0) return { items: [], next: null };

    // One filter picked the candidates. The account, the outcome and the reason must all be of the same delivery.
    const match = { account, reason: filter.reason, states: filter.outcome && STATES_OF[filter.outcome] };
    const delivered = (account ?? filter.outcome) ? await this.deliveries.having(ids, hook.id, match) : ids;
    const { items, next } = toPage(await this.matching(delivered, filter), filter.limit, alertHead);
    const shown = items.map(({ id }) => id);
    const [counts, resends] = await Promise.all([
      this.deliveries.countOutcomes(shown, account),
      this.countResends(shown),
    ]);
    const outcomesOf = (id: string) =>
      counts
        .filter(({ instructionId }) => instructionId === id)
        .map(({ state, reason, count }) => ({ state, reason, count }));
    const slippageOf = (id: string) => {
      const pips = counts.flatMap(({ instructionId, slippagePips }) =>
        instructionId === id ? (slippagePips ?? []) : [],
      );
      return pips.length > 0 ? Math.max(...pips) : null;
    };
    return {
      items: items.map((item) => ({
        ...item,
        outcomes: outcomesOf(item.id),
        slippage_pips: slippageOf(item.id),
        resend_count: resends.get(item.id) ?? 0,
      })),
      next: next ?? ids[candidateCount(filter) - 1] ?? null,
    };
  }

  private async countResends(ids: string[]): Promise<Map<string, number>> {
    if (ids.length === 0) return new Map();
    const rows = await this.db.query<{ id: string; count: unknown }>(
      `SELECT original_id AS id, COUNT(*) AS count FROM alerts FORCE INDEX (alerts_by_original)
       WHERE original_id IN (?) AND source = 'resend' GROUP BY original_id`,
      [ids],
    );
    return new Map(rows.map(({ id, count }) => [id, Number(count)]));
  }

  /** The ids of the newest alerts that pass the filter which is likely to be the narrowest. Each read is of one index. */
  private async candidates(hook: string, filter: AlertFilter): Promise<string[]> {
    const { state, outcome, reason, account, symbol, before = 'z' } = filter;
    const count = candidateCount(filter);
    const newest = async (index: string, column: string, value: string) => {
      const sql = `SELECT id FROM alerts FORCE INDEX (${index}) WHERE hook_id = ? AND ${column} = ? AND id < ? ORDER BY id DESC LIMIT ?`;
      return (await this.db.query<{ id: string }>(sql, [hook, value, before, count])).map(({ id }) => id);
    };
    const delivered = (by: Parameters<DeliveryLog['newestWith']>[1], value: string) =>
      this.deliveries.newestWith(hook, by, value, before, count);
    const merged = async (reads: Promise<string[]>[]) =>
      [...new Set((await Promise.all(reads)).flat())].sort().reverse().slice(0, count);

    const withOutcome = (wanted: Outcome) => merged(STATES_OF[wanted].map((each) => delivered('state', each)));

    if (reason) return merged([newest('alerts_by_reason', 'reason', reason), delivered('reason', reason)]);
    if (state && state !== 'accepted') return newest('alerts_by_state', 'state', state);
    if (outcome && outcome !== 'traded') return withOutcome(outcome);
    if (symbol) return newest('alerts_by_ticker', 'ticker', laneTicker(symbol));
    if (account) return delivered('account_id', account);
    if (outcome) return withOutcome(outcome);
    return state ? newest('alerts_by_state', 'state', state) : newest('alerts_by_hook', 'hook_id', hook);
  }

  private async matching(ids: string[], { state, outcome, symbol, limit }: AlertFilter): Promise<Alert[]> {
    if (ids.length === 0) return [];
    const ticker = symbol ? laneTicker(symbol) : null;
    return this.alerts.select(
      'FORCE INDEX (PRIMARY) WHERE id IN (?) AND state = COALESCE(?, state) AND ticker <=> COALESCE(?, ticker) ORDER BY id DESC LIMIT ?',
      [ids, state ?? (outcome ? 'accepted' : null), ticker, limit + 1],
    );
  }
}

function candidateCount({ state, outcome, reason, account, symbol, limit }: AlertFilter): number {
  if ([state, outcome, reason, account, symbol].filter(Boolean).length > 1) return MAX_CANDIDATES;
  return limit + 1 + (outcome ? ROOM_FOR_DRY_RUNS : 0);
}
