import { Injectable } from '@nestjs/common';
import { toPage } from '../../platform/api/fields.js';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { ApiError } from '../../platform/errors.js';
import { isId } from '../../platform/ids.js';
import { Delivery } from '../../execution/deliveries/delivery.entity.js';
import type { Hook } from '../setup/hook.entity.js';
import { requireTarget } from '../setup/targets.js';
import { candidateCount, candidates, matches } from './alert-search.js';
import { Alert } from './alert.entity.js';
import { alertHead, alertView, type AlertFilter, type AlertPage, type AlertView } from './alerts.dto.js';
import { LogAllowances } from './log-allowances.js';

type Tally = Pick<Delivery, 'alertId' | 'state' | 'reason'> & { count: string };

@Injectable()
export class AlertLog {
  private readonly alerts: Table<Alert>;
  private readonly deliveries: Table<Delivery>;

  constructor(
    private readonly db: Database,
    private readonly allowances: LogAllowances,
  ) {
    this.alerts = db.table(Alert);
    this.deliveries = db.table(Delivery);
  }

  async find(hook: string, id: string): Promise<{ alert: Alert; deliveries: Delivery[] }> {
    const [alert] = isId('alr', id) ? await this.alerts.select('WHERE id = ? AND hook_id = ?', [id, hook]) : [];
    if (!alert)
      throw new ApiError('no_such_alert', 'The hook has no alert with this id. list_hook_alerts shows its log.');
    return { alert, deliveries: await this.deliveries.select('WHERE alert_id = ? ORDER BY id', [id]) };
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

    const search = candidates(hook.id, filter);
    const ids = (await this.db.query<{ id: string }>(search.sql, search.parameters)).map(({ id }) => id);
    if (ids.length === 0) return { items: [], next: null };

    const check = matches(ids, filter);
    const { items, next } = toPage(await this.alerts.select(check.sql, check.parameters), filter.limit, alertHead);
    const tallies = await this.tally(
      items.map(({ id }) => id),
      account,
    );
    const outcomesOf = (id: string) =>
      tallies
        .filter(({ alertId }) => alertId === id)
        .map(({ state, reason, count }) => ({ state, reason, count: Number(count) }));
    return {
      items: items.map((item) => ({ ...item, outcomes: outcomesOf(item.id) })),
      next: next ?? ids[candidateCount(filter) - 1] ?? null,
    };
  }

  private async tally(alerts: string[], account: string | undefined): Promise<Tally[]> {
    if (alerts.length === 0) return [];
    return this.db.query<Tally>(
      `SELECT alert_id AS alertId, state, reason, COUNT(*) AS count FROM deliveries FORCE INDEX (deliveries_by_alert)
       WHERE alert_id IN (?) AND account_id = COALESCE(?, account_id) GROUP BY alert_id, state, reason`,
      [alerts, account ?? null],
    );
  }
}
