/** The conditions that an instruction or its owner sets on an entry. */
import Big from 'big.js';
import type { AccountInfo } from '../../trading/records.js';
import type { DeliverableEntry } from '../instructions/instruction.js';
import { withAdvice, type Wording } from '../instructions/owner.js';
import { describeLimit, moveBeyond, type PriceMoveLimit } from '../instructions/price-move.js';
import { verdict, type Verdict } from '../instructions/reasons.js';
import type { PlanContext } from './context.js';
import { pendingEntryOf } from './entry-plan.js';

export function refuseSpread({ maxSpreadPips }: DeliverableEntry, { quote, instrument, wording }: PlanContext) {
  const { pipSize } = instrument;
  const pips = Big(quote.ask).minus(quote.bid).div(pipSize);
  if (maxSpreadPips === undefined || pips.lte(maxSpreadPips)) return undefined;
  return verdict(
    'spread_too_wide',
    `The spread is ${pips.round(2).toFixed()} pips, and the ${wording.instruction} allows ${maxSpreadPips}. A pip is ${pipSize}.`,
  );
}

/**
 * It goes by the bid, which is what a chart shows, so that the spread does not count against a buy. A pending order at a
 * stated price is not held to it, since its level does not move with the market.
 */
export function refuseMove(
  instruction: DeliverableEntry,
  limit: PriceMoveLimit | undefined,
  { quote: { bid }, instrument, wording }: PlanContext,
): Verdict | undefined {
  if (!limit || pendingEntryOf(instruction)?.at.unit === 'price') return undefined;
  const { signalPrice } = instruction;
  const allows = `the ${wording.owner} allows a move of ${describeLimit(limit)}`;
  if (signalPrice === undefined) {
    const problem = `Nothing is opened, since ${allows} from the signal's price, and the ${wording.instruction} has none.`;
    return verdict('invalid', withAdvice(problem, wording.advice.noSignalPrice));
  }
  const move = moveBeyond(limit, signalPrice, bid, instrument.pipSize);
  if (!move) return undefined;
  const found = `The bid, ${bid}, is ${move} ${bid > signalPrice ? 'above' : 'below'} the signal's price, ${signalPrice}`;
  return verdict('price_moved', `${found}, and ${allows}.`);
}

export function refuseAccount(
  { accountFilter }: DeliverableEntry,
  info: AccountInfo,
  wording: Wording,
): Verdict | undefined {
  if (!accountFilter) return undefined;
  const { above, figure } = accountFilter;
  const inMoney = { balance: info.balance, equity: info.equity, free_margin: info.margin_free };
  // With nothing open there is no margin level, and no reason to hold back.
  const margin_level = info.margin > 0 ? Big(info.equity).times(100).div(info.margin).round(2).toNumber() : Infinity;
  const value = figure ? { ...inMoney, margin_level }[figure] : Math.min(...Object.values(inMoney));
  if (value > above) return undefined;
  const name = figure?.replace('_', ' ') ?? 'lowest of the balance, the equity and the free margin';
  return verdict(
    'account_filter',
    `The ${name} is ${value}, and the ${wording.instruction} opens only above ${above}.`,
  );
}
