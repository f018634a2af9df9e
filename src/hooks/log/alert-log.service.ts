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

/** Several filters can agree on few alerts or none, so a page looks at no more than this many. */
const MAX_CANDIDATES = 5000;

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
    return alertView(alert, deliveries);
  }

  async page(hook: Hook, asked: AlertFilter): Promise<AlertPage> {
    const [found, dropped] = await Promise.all([this.search(hook, asked), this.allowances.droppedBy(hook.id)]);
    return { ...found, dropped };
  }

  private async search(hook: Hook, asked: AlertFilter): Promise<Omit<AlertPage, 'dropped'>> {
    // An id need not be a target's any more.
    const named = asked.account;
    const account = named === undefined || isId('acc', named) ? named : requireTarget(hook.targets, named).account;
    const filter = { ...asked, account };

    const ids = await this.candidates(hook.id, filter);
    if (ids.length === 0) return { items: [], next: null };

    // A reason may have picked the candidates. With an account, it has to be that account's.
    const delivered = account ? await this.deliveries.deliveredTo(ids, hook.id, account, filter.reason) : ids;
    const { items, next } = toPage(await this.matching(delivered, filter), filter.limit, alertHead);
    const counts = await this.deliveries.countOutcomes(
      items.map(({ id }) => id),
      account,
    );
    const outcomesOf = (id: string) =>
      counts
        .filter(({ instructionId }) => instructionId === id)
        .map(({ state, reason, count }) => ({ state, reason, count }));
    return {
      items: items.map((item) => ({ ...item, outcomes: outcomesOf(item.id) })),
      next: next ?? ids[candidateCount(filter) - 1] ?? null,
    };
  }

  /** The ids of the newest alerts that pass the filter which is likely to be the narrowest. Each read is of one index. */
  private async candidates(hook: string, filter: AlertFilter): Promise<string[]> {
    const { state, reason, account, symbol, before = 'z' } = filter;
    const count = candidateCount(filter);
    const newest = async (index: string, column: string, value: string) => {
      const sql = `SELECT id FROM alerts FORCE INDEX (${index}) WHERE hook_id = ? AND ${column} = ? AND id < ? ORDER BY id DESC LIMIT ?`;
      return (await this.db.query<{ id: string }>(sql, [hook, value, before, count])).map(({ id }) => id);
    };
    if (reason) {
      const found = await Promise.all([
        newest('alerts_by_reason', 'reason', reason),
        this.deliveries.newestWith(hook, { reason }, before, count),
      ]);
      return [...new Set(found.flat())].sort().reverse().slice(0, count);
    }
    if (state && state !== 'accepted') return newest('alerts_by_state', 'state', state);
    if (symbol) return newest('alerts_by_ticker', 'ticker', laneTicker(symbol));
    if (account) return this.deliveries.newestWith(hook, { account }, before, count);
    return state ? newest('alerts_by_state', 'state', state) : newest('alerts_by_hook', 'hook_id', hook);
  }

  private async matching(ids: string[], { state, symbol, limit }: AlertFilter): Promise<Alert[]> {
    if (ids.length === 0) return [];
    const ticker = symbol ? laneTicker(symbol) : null;
    return this.alerts.select(
      'FORCE INDEX (PRIMARY) WHERE id IN (?) AND state = COALESCE(?, state) AND ticker <=> COALESCE(?, ticker) ORDER BY id DESC LIMIT ?',
      [ids, state ?? null, ticker, limit + 1],
    );
  }
}

function candidateCount({ state, reason, account, symbol, limit }: AlertFilter): number {
  return [state, reason, account, symbol].filter(Boolean).length > 1 ? MAX_CANDIDATES : limit + 1;
}
