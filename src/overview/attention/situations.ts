import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import type { CopierView } from '../../copier/copier.views.js';
import { DeliveryLog } from '../../execution/deliveries/delivery-log.js';
import { ExitPlanStore } from '../../execution/exit-plans/exit-plan-store.js';
import { laneTicker } from '../../execution/instructions/scope.js';
import { OwnershipStore } from '../../execution/lanes/ownership-store.js';
import { SymbolMapsService } from '../../execution/symbols/symbol-maps.service.js';
import { calendarAlarms } from '../../guard/news/calendar-alarms.js';
import { AlertLog } from '../../hooks/log/alert-log.service.js';
import type { Hook } from '../../hooks/setup/hook.entity.js';
import { NewsCalendar } from '../../news/news-calendar.js';
import { RequestReports } from '../../orders/requests/request-reports.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import { firstIdAt } from '../../platform/ids.js';
import { factsOf } from '../../platform/notice-wording.js';
import type { Notice } from '../../platform/notice.entity.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import { hasRules } from '../../trading/exit-rules.js';
import type { Situation } from './standing.js';

/** The list does not wait long for a terminal. Without its answer, an item stays. */
const TERMINAL_WAIT_MS = 1000;

/** All that a workspace has of each. */
export interface Setup {
  accounts: Account[];
  hooks: Hook[];
  copiers: CopierView[];
}

/** Reads how the things that notices name are now. */
@Injectable()
export class Situations {
  constructor(
    private readonly accounts: AccountsService,
    private readonly requests: RequestStore,
    private readonly reports: RequestReports,
    private readonly ownerships: OwnershipStore,
    private readonly deliveries: DeliveryLog,
    private readonly exitPlans: ExitPlanStore,
    private readonly maps: SymbolMapsService,
    private readonly alerts: AlertLog,
    private readonly news: NewsCalendar,
  ) {}

  /** Reads what these notices of one workspace share, and returns what gives each its situation. */
  async reader(workspace: string, notices: Notice[], { accounts, hooks, copiers }: Setup) {
    const [requests, lanes] = await Promise.all([
      this.requests.findByIds(notices.flatMap((notice) => factsOf(notice).request ?? [])),
      this.ownerships.openLanesIn(workspace),
    ]);
    const terminals = new Map<string, ReturnType<Situation['terminal']>>();
    const deadlineMs = Clock.monotonicMs() + TERMINAL_WAIT_MS;

    return (notice: Notice): Situation => {
      const [facts, toldAt] = [factsOf(notice), notice.createdAt];
      const { account: accountId = '', hook = '', alert = firstIdAt('alr', toldAt), symbol, reason } = facts;
      const account = accounts.find(({ id }) => id === accountId);
      const owner = facts.copier ?? hook;
      const ticker = symbol && laneTicker(symbol);
      const request = requests.find(({ id }) => id === facts.request);
      return {
        facts,
        toldAt,
        nowMs: Clock.nowMs(),
        account,
        hook: hooks.find(({ id }) => id === hook),
        copier: copiers.find(({ id }) => id === facts.copier),
        request,
        lanes: lanes.filter(
          (lane) => (!owner || lane.owner.id === owner) && (!account || lane.accountId === accountId),
        ),
        isConnected: account !== undefined && this.accounts.terminalOf(account).isConnected,
        terminal: async () => {
          if (account && !terminals.has(accountId)) terminals.set(accountId, this.read(account, deadlineMs));
          return terminals.get(accountId);
        },
        isBeingDelivered: () => this.deliveries.isUnfinished(facts.instruction ?? alert, accountId),
        wentThroughSince: ({ sameAim }) =>
          this.deliveries.wasDoneAfter(facts.copier ? (facts.instruction ?? '') : alert, owner, accountId, {
            ticker,
            reason,
            sameAim,
          }),
        wasAcceptedSince: () => this.alerts.anyAcceptedAfter(hook, alert),
        wasMappedSince: async () => !!ticker && this.maps.wasSetSince(accountId, ticker, toldAt),
        stopWasManagedSince: () => this.reports.anySucceededSince(accountId, 'managed_stop', toldAt, request?.intent),
        calendarAlarms: async () => {
          const limits = accounts.flatMap((each) => each.limits ?? []);
          return calendarAlarms(limits, await this.news.of(workspace), Clock.nowMs()).map((alarm) => alarm.reason);
        },
        hasManagedStops: async () =>
          (await this.exitPlans.onAccount(accountId)).some(
            (plan) => hasRules(plan.rules) && plan.symbol === (symbol ?? plan.symbol),
          ),
      };
    };
  }

  private async read(account: Account, deadlineMs: number): ReturnType<Situation['terminal']> {
    const terminal = this.accounts.terminalOf(account);
    const waitMs = Math.floor(deadlineMs - Clock.monotonicMs());
    if (!terminal.isConnected || waitMs <= 0) return undefined;
    const answers = await Promise.all([
      terminal.call('report', {}, waitMs),
      terminal.call('positions', {}, waitMs),
      terminal.call('orders', {}, waitMs),
    ]).catch(unlessTerminalFailed);
    if (!answers) return undefined;
    const [{ info }, positions, orders] = answers;
    return info ? { info, positions, orders } : undefined;
  }
}
