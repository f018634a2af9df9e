import type { Ticket } from '../../trading/records.js';
import type { Side } from '../../trading/vocabulary.js';
import type { OpenPosition } from './entries.js';
import type { Instrument } from './instruments.js';
import type { Stake } from './money.js';
import { roundToCent, toLots, toPoints, toSteps } from './units.js';

/** All of one side of a symbol. `cost` is the sum of each position's steps times its open price in points. */
export interface Total {
  steps: number;
  cost: number;
}
export type Totals = Readonly<Record<Side, Total>>;

export const NO_TOTALS: Totals = { buy: { steps: 0, cost: 0 }, sell: { steps: 0, cost: 0 } };

/** Negative `steps` take away. */
export function addToTotals(totals: Totals, side: Side, steps: number, openPoints: number): Totals {
  const total = totals[side];
  return { ...totals, [side]: { steps: total.steps + steps, cost: total.cost + steps * openPoints } };
}

export function totalStake(totals: Totals, side: Side, instrument: Instrument): Stake {
  const { steps, cost } = totals[side];
  return { side, lots: toLots(steps, instrument), openPoints: steps === 0 ? 0 : cost / steps };
}

/** An account's positions in one symbol, with running totals so that equity and margin need no pass over them. */
export class Holding {
  /** Oldest first. */
  readonly positions = new Map<Ticket, OpenPosition>();
  totals = NO_TOTALS;
  swap = 0;

  constructor(readonly instrument: Instrument) {}

  /** On a netting account, the only one. */
  get oldest(): OpenPosition | undefined {
    return this.positions.values().next().value;
  }

  put(position: OpenPosition): void {
    this.count(this.positions.get(position.ticket), -1);
    this.count(position, 1);
    this.positions.set(position.ticket, position);
  }

  remove(ticket: Ticket): void {
    this.count(this.positions.get(ticket), -1);
    this.positions.delete(ticket);
  }

  private count(position: OpenPosition | undefined, sign: 1 | -1): void {
    if (!position) return;
    this.swap = roundToCent(this.swap + sign * (position.swap ?? 0));
    const steps = sign * toSteps(position.volume, this.instrument);
    this.totals = addToTotals(this.totals, position.type, steps, toPoints(position.price_open, this.instrument));
  }
}
