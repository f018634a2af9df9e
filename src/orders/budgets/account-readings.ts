import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { AccountsService } from '../../accounts/accounts.service.js';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { RiskPricing } from '../../market/risk-pricing.service.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { READ_TIMEOUT_MS } from '../../protocol/methods.js';
import type { Order } from '../../trading/records.js';
import { isMarketType } from '../../trading/vocabulary.js';
import { PulledOrders } from '../pulled/pulled-orders.js';
import { CountedRequests } from '../requests/counted-requests.js';
import { AccountReading, readDeals } from './account-reading.js';
import type { OrderRequest } from './unlisted-stakes.js';

const HISTORY_MARGIN_MS = 60_000;
const KEEP_MS = 2 * READ_TIMEOUT_MS;
const UNFILLED: readonly Order['state'][] = ['canceled', 'expired', 'rejected'];

interface Wanted {
  credential: string;
  /** The credential's orders on the account that still count. */
  orders: readonly OrderRequest[];
  dayStartMs: number;
  /** From `turn()`, when the caller's own call began. */
  notBefore: number;
}

/**
 * Reads accounts for a budget in money. Calls that overlap share a read that began after they did, so a trade on twenty
 * accounts does not read each of them twenty times.
 */
@Injectable()
export class AccountReadings {
  private turns = 0;
  private readonly latest = new BoundedCache<
    string,
    { turn: number; oldestMs: number; reading: Promise<AccountReading> }
  >({
    max: 1000,
    ttl: KEEP_MS,
  });

  constructor(
    private readonly accounts: AccountsService,
    private readonly pricing: RiskPricing,
    private readonly counted: CountedRequests,
    private readonly pulled: PulledOrders,
  ) {}

  turn(): number {
    return ++this.turns;
  }

  of(account: Account, wanted: Wanted): Promise<AccountReading> {
    const key = `${wanted.credential} ${account.id}`;
    const oldestMs = earliestMs(wanted.orders, wanted.dayStartMs);
    const known = this.latest.get(key);
    if (known && known.turn > wanted.notBefore && known.oldestMs <= oldestMs) return known.reading;
    const reading = Clock.timeout(this.read(account, wanted), {
      milliseconds: READ_TIMEOUT_MS,
      message: new TerminalFailure('terminal_timeout', 'The terminal did not answer in time.'),
    });
    this.latest.set(key, { turn: this.turn(), oldestMs, reading });
    return reading;
  }

  private async read(account: Account, { credential, orders, dayStartMs }: Wanted): Promise<AccountReading> {
    const terminal = this.accounts.terminalOf(account);
    terminal.assertConnected();
    const readAtMs = Clock.nowMs();
    const { info, specs, positions, orders: atBroker } = await terminal.call('survey', {});
    const lists = { positions, orders: await this.pulled.addTo(account.id, atBroker) };
    const netting = info.margin_mode !== 'hedging';

    // An order that is listed under its own ticket needs no history from back when it was made.
    const tickets = new Set(orders.map(({ orderTicket }) => orderTicket));
    const listed = lists.positions.filter(({ identifier }) => tickets.has(identifier));
    const shown = new Set([
      ...lists.orders.filter((each) => each.volume_current === each.volume_initial).map(({ ticket }) => ticket),
      ...(netting ? [] : listed.map(({ identifier }) => identifier)),
    ]);
    const unlisted = orders.filter(({ orderTicket }) => !shown.has(orderTicket ?? ''));
    const fromMs = earliestMs(unlisted, dayStartMs) - HISTORY_MARGIN_MS;
    const [deals, past, pricer] = await Promise.all([
      readDeals(terminal, fromMs, { listed, netting }),
      unlisted.some(({ intent }) => !isMarketType(intent.type)) ? terminal.historySince('historyOrders', fromMs) : [],
      this.pricing.pricerFor(account, undefined, specs),
    ]);
    const withdrawn = new Set(past.filter(({ state }) => UNFILLED.includes(state)).map(({ ticket }) => ticket));
    const ownCloses = new Set(netting ? await this.counted.closingOrders(credential, account.id, fromMs) : []);
    const records = { ...lists, netting, readAtMs, deals, withdrawn, ownCloses };
    return new AccountReading(terminal, records, info.currency, pricer);
  }
}

function earliestMs(orders: readonly OrderRequest[], atMostMs: number): number {
  return Math.min(atMostMs, ...orders.map(({ createdAt }) => createdAt.getTime()));
}
