/** What is kept in memory between two reviews of an account's exit plans, so that a quote can be judged without any I/O. */
import type { LiveAccount } from '../../feed/consumer.js';
import { dueExits, needsCosts } from '../../trading/exit-rules.js';
import type { ManagedPosition } from './attachment.js';
import type { ExitPlan } from './exit-plan.entity.js';

/** Why a rule that the price calls for is not acted on yet. The times are monotonic. */
export interface Pauses {
  stopUntilMs?: number;
  /** Meanwhile a break-even can still move the stop. */
  trailingUntilMs?: number;
  rungUntilMs?: number;
  /** The percentage of the position up to which its ladder has nothing left to close. */
  closedPart?: number;
}

export interface CachedPosition extends ManagedPosition, Pauses {
  /** What its break-even has to cover, in price. It is not read before the break-even's trigger is reached. */
  costDistance?: number;
}

/** The position and its price as last pushed. Undefined if the feed lacks either. */
export function pushedStateOf({ position: { identifier, symbol } }: CachedPosition, live: LiveAccount) {
  const position = live.positions?.find((each) => each.identifier === identifier);
  const quote = live.quotes.get(symbol);
  return position && quote && { position, ...quote };
}

export function callsForTrade(cached: CachedPosition, live: LiveAccount, nowMs: number): boolean {
  const { pipSize, costDistance, stopUntilMs = 0, trailingUntilMs = 0, rungUntilMs = 0, closedPart = 0 } = cached;
  const rules = nowMs < trailingUntilMs ? { ...cached.rules, trailing: null } : cached.rules;
  const pushed = pushedStateOf(cached, live);
  if (!pushed) return false;
  const [position, instrument] = [
    { ...pushed.position, costDistance },
    { spec: pushed.spec, pipSize },
  ];
  const lacksCosts = costDistance === undefined || position.swap !== cached.position.swap;
  if (lacksCosts && needsCosts(position, rules, pushed.tick, instrument)) return true;
  const { sl, part } = dueExits(position, rules, pushed.tick, instrument);
  return (sl !== undefined && nowMs >= stopUntilMs) || (part > closedPart && nowMs >= rungUntilMs);
}

/** Changes when a position or order on the plans' symbols opens, closes or changes in size, and not when a level moves. */
export function tradesSignature({ positions = [], orders = [] }: LiveAccount, plans: readonly ExitPlan[]): string {
  const symbols = new Set(plans.map(({ symbol }) => symbol));
  const isOnSymbols = ({ symbol }: { symbol: string }) => symbols.has(symbol);
  return [
    ...positions.filter(isOnSymbols).map(({ identifier, type, volume }) => `${identifier} ${type} ${volume}`),
    ...orders.filter(isOnSymbols).map(({ ticket }) => ticket),
  ].join();
}
