import { Injectable } from '@nestjs/common';
import { In, type EntityManager } from 'typeorm';
import { INTEREST_CHANGED } from '../../feed/consumer.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { KeepsRequests } from '../../orders/requests/retention.js';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { Events } from '../../platform/events.js';
import { ExitPlan } from './exit-plan.entity.js';

/** The name under which exit plans consume the feed. */
export const EXIT_PLANS = 'Exit plans';
const MAX_PLANS = 1_000_000;

@Injectable()
export class ExitPlanStore {
  private readonly table: Table<ExitPlan>;

  constructor(
    private readonly db: Database,
    private readonly events: Events,
  ) {
    this.table = db.table(ExitPlan);
  }

  onAccount(account: string): Promise<ExitPlan[]> {
    return this.onAccounts([account]);
  }

  /** Without `accounts`, on all of them. */
  onAccounts(accounts?: readonly string[]): Promise<ExitPlan[]> {
    const where = accounts ? 'WHERE account_id IN (?)' : '';
    return this.table.select(`${where} ORDER BY account_id, target LIMIT ${MAX_PLANS}`, accounts ? [accounts] : []);
  }

  /** Adds or replaces plans. `cause` stores what they follow from, in the same transaction; if it returns false, none is stored. */
  async save(plans: readonly ExitPlan[], cause?: (manager: EntityManager) => Promise<boolean>): Promise<boolean> {
    const saved = await this.db.transaction(async (manager) => {
      if (cause && !(await cause(manager))) return false;
      await manager.upsert(ExitPlan, [...plans], ['accountId', 'target']);
      return true;
    });
    if (saved) for (const account of new Set(plans.map(({ accountId }) => accountId))) this.announce(account);
    return saved;
  }

  async delete(accountId: string, targets: readonly string[], transaction?: EntityManager): Promise<void> {
    if (targets.length === 0) return;
    await (transaction ?? this.db.manager).delete(ExitPlan, { accountId, target: In(targets) });
    if (!transaction) this.announce(accountId);
  }

  /** A ladder's earlier closes are the only record of the rungs that are done. */
  @KeepsRequests()
  async requestsInUse(account: string, requests: readonly StoredRequest[]): Promise<StoredRequest[]> {
    const plans = await this.onAccount(account);
    const closes = requests.filter(({ source, intent }) => source === 'managed_stop' && intent.kind === 'close');
    return closes.filter(({ createdAt }) => plans.some((plan) => plan.createdAt <= createdAt));
  }

  private announce(account: string): void {
    this.events.publish(INTEREST_CHANGED, { consumer: EXIT_PLANS, account });
  }
}
