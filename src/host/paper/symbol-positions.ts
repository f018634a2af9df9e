import type { Ticket } from '../../trading/records.js';
import type { Side } from '../../trading/vocabulary.js';
import type { OpenPosition } from './entries.js';
import type { PaperInstrument } from './instruments.js';
import type { OpenLots } from './money.js';
import { roundToCent, toLots, toPoints, toSteps } from './units.js';

/**
 * The sum of a symbol's buy or sell positions. `cost` adds up each one's volume steps times its open price in points.
 */
interface SideTotal {
  steps: number;
  cost: number;
}
export type SideTotals = Readonly<Record<Side, SideTotal>>;

const NO_TOTALS: SideTotals = { buy: { steps: 0, cost: 0 }, sell: { steps: 0, cost: 0 } };

/** `steps` is a volume in volume steps. A negative one is subtracted. */
export function addToTotals(totals: SideTotals, side: Side, steps: number, openPoints: number): SideTotals {
  const total = totals[side];
  return { ...totals, [side]: { steps: total.steps + steps, cost: total.cost + steps * openPoints } };
}

export function totalOpenLots(totals: SideTotals, side: Side, instrument: PaperInstrument): OpenLots {
  const { steps, cost } = totals[side];
  return { side, lots: toLots(steps, instrument), openPoints: steps === 0 ? 0 : cost / steps };
}

/** An account's positions in one symbol, with running totals so that equity and margin need no pass over them. */
export class SymbolPositions {
  /** Oldest first. */
  readonly positions = new Map<Ticket, OpenPosition>();
  totals = NO_TOTALS;
  swap = 0;

  constructor(readonly instrument: PaperInstrument) {}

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
