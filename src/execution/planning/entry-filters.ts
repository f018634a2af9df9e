/** The conditions that an instruction sets on its own entry. */
import Big from 'big.js';
import type { AccountInfo } from '../../trading/records.js';
import type { DeliverableEntry } from '../instructions/instruction.js';
import type { Wording } from '../instructions/owner.js';
import { verdict, type Verdict } from '../instructions/reasons.js';
import type { PlanContext } from './context.js';

export function refuseSpread({ maxSpreadPips }: DeliverableEntry, { quote, instrument, wording }: PlanContext) {
  const { pipSize } = instrument;
  const pips = Big(quote.ask).minus(quote.bid).div(pipSize);
  if (maxSpreadPips === undefined || pips.lte(maxSpreadPips)) return undefined;
  return verdict(
    'spread_too_wide',
    `The spread is ${pips.round(2).toFixed()} pips, and the ${wording.instruction} allows ${maxSpreadPips}. A pip is ${pipSize}.`,
  );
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
