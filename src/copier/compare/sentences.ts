/** Words that the log, the comparison and an alignment share. */
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import type { Levels } from '../../trading/stops.js';
import type { Side } from '../../trading/vocabulary.js';
import { counted } from '../../wording/for-person.js';
import type { Skip } from '../leader/copy-event.entity.js';
import type { Exclusion } from '../leader/leader-position.entity.js';

export const WHY_EXCLUDED: Record<Exclusion, string> = {
  is_copy: 'It is itself a copy, and a copy is never copied.',
  symbols: 'Its symbol is not among those that the copier copies.',
  excludeSymbols: 'Its symbol is one that the copier leaves out.',
  side: 'The copier copies only trades on the other side.',
  magics: 'Its magic number is not among those that the copier copies.',
  sources: 'The copier does not copy trades from where this one came.',
};

export const WHY_SKIPPED: Record<Skip, string> = {
  before_start: 'The leader opened it before this follower was started or resumed.',
  paused: 'The copier or this follower was paused when the leader opened it.',
  awaits_stop: "The follower's sizing or its limits need a stop loss, so it waits for the leader to set one.",
  too_many: "The follower copies as many of the leader's positions in this symbol as it can.",
};

/** An unconfirmed follower's delivery asks for the confirmation, which may have been given since. */
export function messageOf({ reason, message }: Pick<Delivery, 'reason' | 'message'>): string | null {
  return reason === 'unconfirmed' ? 'No person had confirmed this follower at the time.' : message;
}

export function traded(side: Side, lots: number, symbol: string): string {
  return `${side === 'buy' ? 'bought' : 'sold'} ${counted(lots, 'lot')} of ${symbol}`;
}

export function levelsInWords({ sl, tp }: Levels): string {
  return `${sl > 0 ? `a stop loss at ${sl}` : 'no stop loss'} and ${tp > 0 ? `a take profit at ${tp}` : 'no take profit'}`;
}
