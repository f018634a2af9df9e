/** Until when a symbol can be closed before a reset. MT5's Python package has no trading sessions, so candles stand in. */
import { unlessTerminalFailed } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { weekendStartMs } from '../calendar.js';

const MINUTE_S = 60;
const WEEK_S = 7 * 86_400;
/** Christmas and New Year shut the same weekday twice running. */
const WEEKS_BACK = [1, 2, 3];

/**
 * The reset itself, or the earlier time at which the symbol's market shuts and stays shut until then. That is taken from
 * the latest minute that had a price before the same hour of the last weeks. Undefined if the candles cannot be read.
 */
export async function lastChanceMs(
  terminal: Pick<RemoteTerminal, 'call' | 'brokerS'>,
  symbol: string,
  resetMs: number,
): Promise<number | undefined> {
  const resetS = terminal.brokerS(resetMs);
  let shutForS = Infinity;
  for (const weeks of WEEKS_BACK) {
    const thenS = resetS - weeks * WEEK_S;
    const query = { timeframe: 'M1', count: 1, toS: thenS - 1 } as const;
    const candles = await terminal.call('candles', { symbol, query }).catch(unlessTerminalFailed);
    if (!candles) return undefined;
    const [last] = candles;
    if (last) shutForS = Math.min(shutForS, thenS - last.time - MINUTE_S);
    if (shutForS <= 0) return resetMs;
  }
  return shutForS === Infinity ? undefined : resetMs - shutForS * 1000;
}

/** For a symbol without candles: the end of the currency market's week, if the reset comes after that. */
export function presumedLastChanceMs(resetMs: number): number {
  return weekendStartMs({ flatten_before_weekend: '17:00', zone: 'America/New_York' }, resetMs) ?? resetMs;
}
