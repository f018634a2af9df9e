import { Injectable } from '@nestjs/common';
import type { Account } from '../accounts/account.entity.js';
import { PriceSourcesService } from '../accounts/price-sources.service.js';
import { Clock } from '../clock/clock.js';
import { TerminalFailure, unlessTerminalFailed } from '../protocol/failure.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import type { Candle } from '../trading/records.js';
import type { FiguresQuery, FiguresView } from './figures.dto.js';
import { ATR_PERIOD, DAYS_NEEDED, averageTrueRange, lagsBehind, previousDay, previousWeek } from './figures.js';
import { MarketService } from './market.service.js';

/** No broker's clock is further behind UTC. */
const MAX_BEHIND_UTC_S = 12 * 3600;

@Injectable()
export class FiguresService {
  constructor(
    private readonly market: MarketService,
    private readonly priceSources: PriceSourcesService,
  ) {}

  async of(account: Account, { symbol, timeframe }: FiguresQuery): Promise<FiguresView> {
    const { digits } = await this.market.specification(account, symbol);
    const terminal = this.market.connectedTerminal(await this.priceSources.chartOf(account));
    // Read first, so that a day that begins between the reads is not taken for a missing one.
    const tick = await terminal.call('tick', { symbol }).catch(unlessTerminalFailed);
    const [candles, daily] = await Promise.all([
      // The first gives only its close, and the last may still be forming.
      terminal.call('candles', { symbol, query: { timeframe, count: ATR_PERIOD + 2 } }),
      terminal.call('candles', { symbol, query: { timeframe: 'D1', count: DAYS_NEEDED } }),
    ]);
    if (tick && lagsBehind(daily, tick.time_msc / 1000))
      throw new TerminalFailure(
        'terminal_error',
        "The terminal does not have this symbol's latest candles yet. Try again.",
      );
    const nowS = brokerNowS(terminal, [...candles, ...daily]);
    const atr = averageTrueRange(candles, timeframe, nowS);
    return {
      symbol,
      timeframe,
      atr: atr && Number(atr.toFixed(digits)),
      previous_day: previousDay(daily, nowS),
      previous_week: previousWeek(daily, nowS),
    };
  }
}

/** Until the broker's clock is measured, the earliest time that it can be, so that no open candle passes for closed. */
function brokerNowS(terminal: RemoteTerminal, candles: readonly Candle[]): number {
  const nowS = terminal.brokerS(Clock.nowMs()) - (terminal.clock ? 0 : MAX_BEHIND_UTC_S);
  return Math.max(nowS, ...candles.map(({ time }) => time));
}
