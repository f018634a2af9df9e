import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { AccountLookup } from '../../accounts/account-lookup.js';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { PlanStandings } from '../../execution/plan-standings.js';
import { budgetBars } from '../../guard/status/entry-bars.js';
import { BudgetGauges } from '../../orders/budgets/budget-gauges.js';
import type { Grant, Principal } from '../../platform/principal.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import { compact } from '../../trading/compact.js';
import { TriggersService } from '../../triggers/triggers.service.js';
import { AttentionService } from '../attention/attention.service.js';
import { ranked } from '../attention/items.js';
import { shareOf } from '../shares.js';
import { StandingsService } from '../standings.service.js';
import { accountSummary, type AccountFacts } from './account-summary.js';
import type { BudgetSummary, Summary, SummaryQuery } from './summary.dto.js';

/** In one answer, over all of its accounts. */
const MOST_SHOWN = { positions: 40, orders: 20, triggers: 20, attention: 10 };
/** For a part that may have to ask a terminal. Without its answer, the summary says that the part is not known. */
const PART_WAIT_MS = 1500;

const unlessSlow = <Part>(part: Promise<Part>): Promise<Part | undefined> =>
  Clock.timeout(part.catch(unlessTerminalFailed), { milliseconds: PART_WAIT_MS, fallback: () => undefined });

/** Everything that a chat begins with, in one small answer. */
@Injectable()
export class SummaryService {
  constructor(
    private readonly lookup: AccountLookup,
    private readonly standings: StandingsService,
    private readonly attention: AttentionService,
    private readonly plans: PlanStandings,
    private readonly triggers: TriggersService,
    private readonly budgets: BudgetGauges,
  ) {}

  async of(caller: Principal, workspaces: string[], query: SummaryQuery): Promise<Summary> {
    const grants = await this.lookup.grantsFor(caller, workspaces, query.account);
    const [accounts, attention, budgets] = await Promise.all([
      this.accountsOf(grants, query),
      this.attentionOf(grants),
      Promise.all(grants.filter(({ budget }) => budget).map((grant) => this.budgetOf(caller, grant))),
    ]);
    const now = Clock.now();
    return {
      now: now.toISOString(),
      weekday: DateTime.fromJSDate(now, { zone: 'utc' }).setLocale('en').toFormat('cccc'),
      ...attention,
      ...(budgets.length > 0 && { budgets }),
      ...accounts,
    };
  }

  private async accountsOf(grants: Grant[], query: SummaryQuery): Promise<Pick<Summary, 'accounts' | 'next'>> {
    const { items, next } = await this.standings.read(grants, query);
    const triggers = await this.triggers.waitingOn(items.map(({ account }) => account.id));
    const facts = await Promise.all(
      items.map(async ({ account, standing, open }) => ({
        standing,
        open,
        plans: await this.plansOn(account, open),
        orderPlans: open?.orders.length ? await unlessSlow(this.plans.ofOrders(account)) : undefined,
        triggers: triggers.get(account.id) ?? [],
      })),
    );
    const share = (most: number, listOf: (each: AccountFacts) => readonly unknown[] | undefined) =>
      shareOf(
        most,
        facts.map((each) => listOf(each)?.length ?? 0),
      );
    const shares = {
      positions: share(MOST_SHOWN.positions, ({ open }) => open?.positions),
      orders: share(MOST_SHOWN.orders, ({ open }) => open?.orders),
      triggers: share(MOST_SHOWN.triggers, (each) => each.triggers),
    };
    return { accounts: facts.map((each) => accountSummary(each, shares)), next };
  }

  private plansOn(account: Account, open: AccountFacts['open']): Promise<AccountFacts['plans']> {
    return unlessSlow(this.plans.ofPositions(account, open?.positions.slice(-MOST_SHOWN.positions) ?? []));
  }

  private async attentionOf(grants: Grant[]): Promise<Pick<Summary, 'attention' | 'attention_not_shown'>> {
    const views = await Promise.all(grants.map(({ workspace, accounts }) => this.attention.of(workspace, accounts)));
    const all = ranked(views.flatMap(({ items }) => items));
    const shown = all.items.slice(0, MOST_SHOWN.attention);
    const notShown = views.reduce((total, { more }) => total + more, all.more + all.items.length - shown.length);
    return {
      attention: shown.map(({ severity, title, message, facts, count, at }) =>
        compact({ severity, title, message, account: facts.account, at, times: count > 1 ? count : undefined }),
      ),
      ...(notShown > 0 && { attention_not_shown: notShown }),
    };
  }

  private async budgetOf(caller: Principal, grant: Grant): Promise<BudgetSummary> {
    const given = { workspace: grant.workspace, limits: grant.budget ?? {} };
    const read = await unlessSlow(this.budgets.of(caller, grant));
    if (!read) return { ...given, left: null };
    const bars = budgetBars(read).map(({ message }) => message);
    const left = Object.entries(read.gauges).map(([rule, gauge]) => [rule.replace('budget.', ''), gauge.left] as const);
    return { ...given, left: Object.fromEntries(left), ...(bars.length > 0 && { entries_barred_by: bars }) };
  }
}
