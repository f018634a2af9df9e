/** MT5 answers a send before its lists show the fill. After a fill, the host waits up to a second for them. */
import { Clock } from '../../clock/clock.js';
import type { TradeResult } from '../../trading/records.js';
import { answered, isFill, lacksDeal, showsFill, withDeals, type Answered } from './fills.js';
import type { Prepared } from './prepare.js';
import type { TerminalRun } from './terminal-run.js';

const CATCH_UP_MS = 1000;
/** Wide enough that no error about the broker's clock can hide a deal. */
const HISTORY_MARGIN_S = 2 * 86_400;

export function needsFollowing(prepared: Prepared, result: TradeResult): boolean {
  return isFill(prepared, result) && (mustShow(prepared) || lacksDeal(prepared, result));
}

/** Never rejects: the order has filled, even if the reads after it fail. */
export async function followFill(run: TerminalRun, prepared: Prepared, result: TradeResult): Promise<Answered> {
  const findDeals = async () => {
    const nowS = Math.floor(Clock.nowMs() / 1000);
    const history = await run.terminal.historyDeals({ fromS: nowS - HISTORY_MARGIN_S, toS: nowS + HISTORY_MARGIN_S });
    return withDeals(prepared, result, history);
  };
  const findChange = async () => showsFill(prepared, await run.terminal.positions(prepared.sent.symbol)) || undefined;

  const [completed, shown] = await Promise.all([
    lacksDeal(prepared, result) ? pollBriefly(run, findDeals) : undefined,
    mustShow(prepared) ? pollBriefly(run, findChange) : undefined,
  ]);
  return answered(prepared, completed ?? result, shown ?? false);
}

/** The next request is built from the position list. If that is stale, a second close could open the other side. */
function mustShow({ before, netting }: Prepared): boolean {
  return before !== undefined || netting;
}

function pollBriefly<T>(run: TerminalRun, look: () => Promise<T | undefined>): Promise<T | undefined> {
  const found = run.poll(CATCH_UP_MS, () => look().catch(() => undefined));
  return run.within(CATCH_UP_MS, found).catch(() => undefined);
}
