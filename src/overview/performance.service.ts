import { Injectable } from '@nestjs/common';
import type { Account } from '../accounts/account.entity.js';
import { Clock } from '../clock/clock.js';
import { MarketService, brokerRange } from '../market/market.service.js';
import { toBrokerS } from '../market/moment.js';
import { ApiError } from '../platform/errors.js';
import { toIsoUtc } from '../trading/broker-time.js';
import { roundMoney, sum } from '../trading/grid.js';
import type { PerformanceView, Period } from './overview.dto.js';
import { isTrade, openersOf, summarise } from './performance.js';

const DAY_S = 86_400;
const DEFAULT_PERIOD_S = 30 * DAY_S;
/** Each position opened before the period costs a read. Beyond this many, the rest count as `other`. */
const MAX_OPENERS_LOOKED_UP = 200;

@Injectable()
export class PerformanceService {
  constructor(private readonly market: MarketService) {}

  async of(account: Account, period: Period): Promise<PerformanceView> {
    const terminal = this.market.connectedTerminal(account);
    const { clock } = terminal;
    const { info } = await terminal.call('report', {});
    if (!info) throw new ApiError('terminal_error', 'The terminal has not reported on the account yet. Try again.');

    // "Now" reaches a day ahead, which is past the present on any broker's clock.
    const nowS = Math.floor(Clock.nowMs() / 1000) + (clock?.offsetS ?? 0);
    const endS = period.to ? toBrokerS(period.to, clock) : nowS;
    const from = period.from ?? { brokerS: Math.max(0, endS - DEFAULT_PERIOD_S) };
    const query = brokerRange({ from, to: period.to ?? { brokerS: nowS + DAY_S } }, clock);
    const deals = await terminal.call('historyDeals', { query });

    const openers = openersOf(deals);
    const older = new Set(
      deals.filter((deal) => isTrade(deal) && !openers.has(deal.position_id)).map((deal) => deal.position_id),
    );
    for (const position of [...older].slice(0, MAX_OPENERS_LOOKED_UP)) {
      const opener = openersOf(await terminal.call('historyDeals', { query: { position } })).get(position);
      if (opener) openers.set(position, opener);
    }

    const positions = await terminal.call('positions', {});
    return {
      currency: info.currency,
      from_utc: toIsoUtc(query.fromS * 1000, clock),
      to_utc: toIsoUtc(endS * 1000, clock),
      open_profit: roundMoney(sum(positions.flatMap(({ profit, swap }) => [profit, swap])), info.currency_digits),
      ...summarise(deals, openers, info.currency_digits),
    };
  }
}
