import { sum } from './grid.js';
import type { TradeIntent } from './intent.js';
import type { Deal, Position } from './records.js';
import { tightensStop } from './stops.js';
import { isStopLimitType, type OrderType } from './vocabulary.js';

/** An entry can add risk and an exit can only take it away. Every limit holds for entries; none for exits. */
export const EXPOSURES = ['entry', 'exit', 'neutral'] as const;
export type Exposure = (typeof EXPOSURES)[number];

/** `position` is the one whose levels are being changed. */
export function classifyExposure(intent: TradeIntent, position?: Pick<Position, 'type' | 'sl'>): Exposure {
  switch (intent.kind) {
    // An opposite order on a netting account too: the position it was to reduce may be gone when it arrives.
    case 'place':
    case 'modify':
      return 'entry';
    case 'cancel':
    case 'close':
    case 'close_by':
      return 'exit';
    case 'levels':
      return position && tightensStop(position, intent.sl) ? 'exit' : 'neutral';
  }
}

/** Where a pending order opens. Every type but a stop-limit ignores `stoplimit`, so that must not be trusted to say. */
export function openingPrice(type: OrderType | null, price = 0, stoplimit = 0): number {
  return type && isStopLimitType(type) ? stoplimit : price;
}

/** What one position's deals add up to. Above 0 for a long position. */
export function netLots(deals: readonly Deal[]): number {
  return sum(deals.map(({ type, volume }) => (type === 'buy' ? volume : type === 'sell' ? -volume : 0)));
}
