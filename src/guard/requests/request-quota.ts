import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { REQUEST_MOVED } from '../../orders/requests/request-store.js';
import { SentCounts } from '../../orders/requests/sent-counts.js';
import { Events } from '../../platform/events.js';
import { extensionPoint, Extensions, type MethodOf } from '../../platform/extensions.js';
import { MAX_RUNGS } from '../../trading/levels.js';
import type { Breach } from '../../trading/limits.js';
import type { Position } from '../../trading/records.js';
import { tradingDay } from '../calendar.js';
import { keptForExits, spareRequests, type RequestUse } from './request-use.js';

const MAX_ACCOUNTS = 100_000;
/** In case an event was lost and nobody noticed. */
const TRUSTED_FOR_MS = 60_000;

/** The method returns how many partial closes the account's ladders have yet to make, those of unsent entries included. */
export const CountsRungs =
  extensionPoint<(account: string, positions: readonly Position[]) => Promise<number>>('CountsRungs');

export interface OpenTrades {
  positions: readonly Position[];
  /** Of the positions, the pending orders and the entries that are not listed yet. */
  count: number;
}

/** A count from MySQL, and the requests that have had an outcome since. Not all of those were sent. */
interface Tally {
  dayStartMs: number;
  counted?: number;
  movedSince: number;
}

/** Keeps an account within `max_requests_per_day`. The stored requests are the record, so restarts and nodes agree. */
@Injectable()
export class RequestQuota implements OnModuleInit {
  private readonly tallies = new BoundedCache<string, Tally>({ max: MAX_ACCOUNTS, ttl: TRUSTED_FOR_MS });
  /** Missing only in a command that loads no exit plans. */
  private countRungs?: MethodOf<typeof CountsRungs>;

  constructor(
    private readonly accounts: AccountsService,
    private readonly sent: SentCounts,
    private readonly events: Events,
    private readonly extensions: Extensions,
  ) {}

  onModuleInit(): void {
    this.countRungs = this.extensions.all(CountsRungs)[0]?.run;
    this.events.on(REQUEST_MOVED, ({ account }) => {
      const tally = this.tallies.peek(account);
      if (tally) tally.movedSince++;
    });
    this.events.onPossibleLoss(() => this.tallies.size > 0 && this.tallies.clear());
  }

  /** How many requests are left today for anything but an exit. Infinity, at no cost, without the limit. */
  async spare(account: Account): Promise<number> {
    const use = await this.useOf(account);
    return use ? spareRequests(use) : Infinity;
  }

  /** Undefined without the limit. Without `known`, the terminal is asked what is open. */
  async useOf(account: Account, known?: OpenTrades): Promise<RequestUse | undefined> {
    const { id, limits } = account;
    const limit = limits?.max_requests_per_day;
    if (!limits || !limit) return undefined;
    const open = known ?? (await this.openOn(account));
    // Stored before the query, so that a request which ends meanwhile is counted twice rather than missed.
    const tally: Tally = { dayStartMs: tradingDay(limits, Clock.nowMs()).startMs, movedSince: 0 };
    this.tallies.set(id, tally);
    const [{ all: used, stopMoves }, rungs] = await Promise.all([
      this.sent.since(id, tally.dayStartMs),
      this.countRungs?.(id, open.positions) ?? 0,
    ]);
    tally.counted = used;
    return { limit, used, stopMoves, keptForExits: keptForExits(limit, open.count, rungs) };
  }

  /** The refusal, unless so many more requests fit beside those that are kept for exits. */
  async judge(account: Account, needed: number, open: OpenTrades): Promise<Breach | undefined> {
    if (this.surelyFits(account, needed, open)) return undefined;
    const use = await this.useOf(account, open);
    if (!use || needed <= spareRequests(use)) return undefined;
    return { rule: 'max_requests_per_day', limit: use.limit, value: use.used + use.keptForExits + needed };
  }

  /** Spares most entries the queries: it takes each trade to have the longest ladder, and each request as sent. */
  private surelyFits({ id, limits }: Account, needed: number, open: OpenTrades): boolean {
    const limit = limits?.max_requests_per_day;
    if (!limits || !limit) return true;
    const tally = this.tallies.get(id);
    if (tally?.counted === undefined || tally.dayStartMs !== tradingDay(limits, Clock.nowMs()).startMs) return false;
    const kept = keptForExits(limit, open.count, (open.count + 1) * MAX_RUNGS);
    return needed <= spareRequests({ limit, used: tally.counted + tally.movedSince, keptForExits: kept });
  }

  private async openOn(account: Account): Promise<OpenTrades> {
    const terminal = this.accounts.terminalOf(account);
    const [orders, positions] = await Promise.all([terminal.call('orders', {}), terminal.call('positions', {})]);
    return { positions, count: positions.length + orders.length };
  }
}
