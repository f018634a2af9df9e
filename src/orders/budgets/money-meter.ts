import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { EntityManager } from 'typeorm';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import type { Budget } from '../../platform/principal.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import { groupBy } from '../../trading/group-by.js';
import type { Unmeasured } from '../../trading/limits.js';
import { CountedRequests, MAX_COUNTED } from '../requests/counted-requests.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { AccountReadings } from './account-readings.js';
import { budgetDay } from './budget-day.js';
import { judgeChange } from './change-verdict.js';
import { moneyUse, type AccountUse, type MoneyUse } from './money-verdict.js';
import { ownTrades, type OrderState } from './own-trades.js';
import { cameToNothing, isOrder, isRecent } from './unlisted-stakes.js';

const ACCOUNTS_AT_ONCE = 20;
const MAX_PAGES = 20;
/** A request that is over stays counted this long, so that a check under way on a node with another clock sees it. */
const CLOCK_SLACK_MS = 60_000;
const NO_USE: AccountUse = { atRisk: 0, bookedToday: 0, rate: 0 };

interface MoneyQuestion {
  credential: string;
  workspace: string;
  budget: Budget;
  /** The request that is being judged. It counts whether or not it is stored yet. */
  candidate?: StoredRequest;
  /** From `begin()`. Left out, every account is read afresh. */
  begun?: number;
}

interface Pass extends MoneyQuestion {
  begun: number;
  asOf: Date;
  /** Until when a request counts that is found to be over, and has no result today. */
  overAt: Date;
}

interface Finding<Use> {
  use: Use | Unmeasured;
  /** The candidate is a change that passes whatever the figures are. */
  addsNoRisk?: boolean;
}

export interface Measurement extends Finding<MoneyUse> {
  /** The figures hold while the credential has no request beyond `counted` that counts after `asOf`. */
  asOf: Date;
  counted: ReadonlySet<string>;
}

/** Measures what a credential has at risk and has lost today, on all its accounts in a workspace. */
@Injectable()
export class MoneyMeter {
  constructor(
    private readonly requests: CountedRequests,
    private readonly readings: AccountReadings,
    private readonly accounts: AccountsService,
  ) {}

  /** Lets the measurements for one call use the same reads of its accounts. Requests are read afresh each time. */
  begin(): number {
    return this.readings.turn();
  }

  /** A credential that traded before it had such a budget can have pages of old requests. Each is read only once. */
  async measure({ begun = this.begin(), ...asked }: MoneyQuestion): Promise<Measurement> {
    let before: ReadonlySet<string> = new Set();
    for (let pages = 1; ; pages++) {
      const asOf = Clock.now();
      const stored = await this.requests.of(asked.credential, asked.workspace, asOf);
      const counted = new Set(stored.map(({ id }) => id));
      const isFull = stored.length === MAX_COUNTED;
      if (isFull && (pages > MAX_PAGES || stored.every(({ id }) => before.has(id))))
        return { use: { cause: 'too_many' }, asOf, counted };

      const overAt = new Date(asOf.getTime() + (isFull ? 0 : CLOCK_SLACK_MS));
      const found = await this.onAllAccounts(stored, { ...asked, begun, asOf, overAt });
      if (!isFull || ('cause' in found.use && found.use.cause === 'account_unread')) return { ...found, asOf, counted };
      before = counted;
    }
  }

  async isCurrent(credential: string, workspace: string, { asOf, counted }: Measurement, manager: EntityManager) {
    return (await this.requests.idsOf(credential, workspace, asOf, manager)).every((id) => counted.has(id));
  }

  private async onAllAccounts(stored: StoredRequest[], pass: Pass): Promise<Finding<MoneyUse>> {
    const { candidate, asOf, overAt } = pass;
    const spent = stored.filter((request) => !request.countsUntil && isSpent(request, asOf.getTime()));
    await this.requests.mark(spent, { countsUntil: overAt });

    const others = stored.filter((request) => request.id !== candidate?.id && !cameToNothing(request));
    const accounts = [...groupBy(candidate ? [candidate, ...others] : others, ({ accountId }) => accountId)];
    const inTurn = pLimit(ACCOUNTS_AT_ONCE);
    const find = async ([account, requests]: [string, StoredRequest[]]): Promise<Finding<AccountUse>> =>
      (await inTurn(() => this.onAccount(account, requests, pass)).catch(unlessTerminalFailed)) ?? {
        use: { cause: 'account_unread', account },
      };

    // A change of an order may only tighten its stop, and must then not wait for the terminals of other accounts.
    const first = await Promise.all(accounts.slice(0, candidate?.intent.kind === 'modify' ? 1 : 0).map(find));
    const addsNoRisk = first.some((each) => each.addsNoRisk);
    const rest = addsNoRisk ? [] : await Promise.all(accounts.slice(first.length).map(find));
    return { use: moneyUse([...first, ...rest].map(({ use }) => use)), addsNoRisk };
  }

  private async onAccount(id: string, requests: StoredRequest[], pass: Pass): Promise<Finding<AccountUse>> {
    const { credential, budget, begun, asOf, overAt } = pass;
    const candidate = pass.candidate?.accountId === id ? pass.candidate : undefined;
    const orders = requests.filter(isOrder);
    const open = orders.filter(({ countsUntil }) => !countsUntil);
    if (!candidate && (budget.max_daily_loss === undefined ? open : orders).length === 0) return { use: NO_USE };
    const account = await this.accounts.find(id);
    if (!account) {
      await this.requests.mark(open, { countsUntil: overAt });
      return { use: NO_USE };
    }

    const day = budgetDay(asOf.getTime());
    const reading = await this.readings.of(account, { credential, orders, dayStartMs: day.startMs, notBefore: begun });
    const trades = ownTrades(requests, reading.records, reading.terminal.brokerS(day.startMs) * 1000);
    await this.record(trades.states, { ended: overAt, ended_today: new Date(day.endMs + CLOCK_SLACK_MS) });

    const change = candidate && judgeChange(candidate, requests, trades, reading.records);
    if (change === 'adds_no_risk') return { use: NO_USE, addsNoRisk: true };
    const cause = change ?? ([...trades.states.values()].includes('missing') ? 'history_behind' : undefined);
    return { use: cause ? { cause, account: id } : await reading.priced(trades, budget.currency) };
  }

  /** Notes which orders are over, so that their accounts need not be read for them again. */
  private async record(states: Map<StoredRequest, OrderState>, until: Record<'ended' | 'ended_today', Date>) {
    const all = (wanted: OrderState) =>
      [...states].filter(([request, state]) => state === wanted && request.settledAt).map(([request]) => request);
    for (const state of ['ended', 'ended_today'] as const) {
      const over = all(state).filter(({ countsUntil }) => !countsUntil);
      await this.requests.mark(over, { countsUntil: until[state] });
    }
    const lost = all('missing').filter(({ absentSince }) => !absentSince);
    const found = all('live').filter(({ absentSince }) => absentSince);
    await this.requests.mark(lost, { absentSince: Clock.now() });
    await this.requests.mark(found, { absentSince: null });
  }
}

/** Whether a request is known to be over without a look at its account. One that is still followed may yet turn up. */
function isSpent(request: StoredRequest, nowMs: number): boolean {
  return cameToNothing(request) ? request.followAt === null : !isOrder(request) && !isRecent(request, nowMs);
}
