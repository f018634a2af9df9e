/** What R stands for in a `modify`, which can come long after the stop has moved. */
import Big from 'big.js';
import { priceLevels, type Instrument } from '../../trading/levels.js';
import type { Position } from '../../trading/records.js';
import { riskDistance, withoutR, type WithoutR } from '../../trading/risk-multiples.js';
import type { ModifyInstruction } from '../instructions/instruction.js';
import { verdict, type Verdict } from '../instructions/reasons.js';

type Trade = Pick<Position, 'type' | 'price_open' | 'sl'>;
type Change = WithoutR<ModifyInstruction> | Verdict;

const NO_R_ON_POSITION = verdict(
  'invalid_stops',
  'R is not known for this position: it opened without a stop loss, and has none on the losing side now. Give the level in pips or as a price.',
);
const NO_R_ON_ORDER = verdict(
  'invalid_stops',
  'R is not known for this order: it has no stop loss on the losing side. Give it one, or give the level in pips or as a price.',
);

/** R is the position's first risk. Where that is not known, it is the distance to the new stop, or else to the present one. */
export function changeOfPosition(
  instruction: ModifyInstruction,
  position: Trade,
  firstRisk: number | undefined,
  instrument: Instrument,
): Change {
  const { type: side, price_open: entry, sl } = position;
  const risk = firstRisk
    ? Big(firstRisk)
    : (riskDistance(side, entry, stopAfter(instruction, position, instrument)) ?? riskDistance(side, entry, sl));
  return withoutR(instruction, risk) ?? NO_R_ON_POSITION;
}

/** An order has risked nothing yet, so R is the distance to the stop that the change leaves it with. */
export function changeOfOrder(instruction: ModifyInstruction, order: Trade, instrument: Instrument): Change {
  const risk = riskDistance(order.type, order.price_open, stopAfter(instruction, order, instrument));
  return withoutR(instruction, risk) ?? NO_R_ON_ORDER;
}

function stopAfter({ sl }: ModifyInstruction, trade: Trade, instrument: Instrument): number {
  return priceLevels({ sl }, trade.type, trade.price_open, instrument).sl ?? trade.sl;
}
