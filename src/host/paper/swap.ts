/** What it costs, or earns, to hold a position overnight. */
import { WEEKDAYS, type PaperSettings } from '../../protocol/paper.js';
import type { PaperBooks } from './books.js';
import type { TradeContext } from './trade-context.js';
import type { OpenPosition } from './entries.js';
import { roundToCent } from './units.js';

const DAY_S = 86_400;
/** Days are counted from 1 January 1970, which was a Thursday. */
const FIRST_WEEKDAY = WEEKDAYS.indexOf('thursday');

/** Charges for each of the broker's midnights since the last one charged, those while the host was down included. */
export function rollOver({ books, nowS }: TradeContext): void {
  if (!books.settings.swap_long && !books.settings.swap_short) return;
  const today = Math.floor(nowS / DAY_S);
  // A clock that is set back must not charge a night twice.
  if (books.swapDay !== null && today <= books.swapDay) return;
  let nights = 0;
  for (let day = books.swapDay ?? today; day < today; day++) nights += nightsChargedAfter(day, books.settings);
  chargeSwap(books, nights);
  books.post('swap_day', today);
}

/** Swap gathers on the position, where it counts in the equity. It reaches the balance with the closing deal. */
export function chargeSwap(books: PaperBooks, nights: number): void {
  const { swap_long = 0, swap_short = 0 } = books.settings;
  for (const position of [...books.positions.values()]) {
    const charge = roundToCent((position.type === 'buy' ? swap_long : swap_short) * position.volume * nights);
    if (charge !== 0) books.post('position', { ...position, swap: roundToCent((position.swap ?? 0) + charge) });
  }
}

/** The share of a position's swap that is booked when these lots are closed. */
export function swapOn({ swap = 0, volume }: OpenPosition, lots: number): number {
  return roundToCent(swap * (lots / volume));
}

/** The weekend's two nights are charged on the triple day instead. */
function nightsChargedAfter(day: number, { swap_triple_day = 'wednesday' }: PaperSettings): number {
  const weekday = WEEKDAYS[(day + FIRST_WEEKDAY) % 7];
  if (weekday === undefined) return 0;
  return weekday === swap_triple_day ? 3 : 1;
}
