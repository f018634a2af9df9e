/** A trade and its fills, in words. Pure. */
import { counted } from '../../../src/wording/for-person';
import { ENDING_NAMES } from '../../../src/wording/sources';
import type { Schemas } from '../api/client';
import { elapsed, money } from '../ui/format';

type Trade = Schemas['Trade'];
type Fill = Schemas['TradeFill'];
type Execution = Schemas['FillExecution'];

const CAUSES: Record<Fill['cause'], string> = {
  order: '',
  stop_loss: ', by the stop loss',
  take_profit: ', by the take profit',
  stop_out: ', by a stop-out',
  reversal: ', as the position turned round',
  close_by: ', against an opposite position',
  broker: ', by the broker',
};

const LEVELS: Partial<Record<Fill['cause'], string>> = { stop_loss: 'the stop loss', take_profit: 'the take profit' };

export const titleOf = ({ side, lots, symbol }: Pick<Trade, 'side' | 'lots' | 'symbol'>) =>
  `${side === 'buy' ? 'Buy' : 'Sell'} ${lots} ${symbol}`;

export const endingOf = ({ ending }: Trade) => (ending ? ENDING_NAMES[ending] : 'Still open');

export const heldFor = ({ opened_at, closed_at }: Trade) =>
  closed_at && elapsed(Date.parse(closed_at) - Date.parse(opened_at));

/** A fill that closes a buy is a sell. */
export const sideOf = ({ side }: Pick<Trade, 'side'>, { effect }: Pick<Fill, 'effect'>) =>
  (side === 'buy') === (effect === 'opens') ? 'buy' : 'sell';

export function fillInWords({ effect, lots, price, cause }: Fill, write: (price: number) => string): string {
  if (effect === 'charge') return 'Booked by the broker';
  return `${effect === 'opens' ? 'Opened' : 'Closed'} ${counted(lots, 'lot')} at ${write(price)}${CAUSES[cause]}`;
}

export function delaysInWords({ arrival_to_send_ms: toSend, send_to_answer_ms: toAnswer }: Execution): string[] {
  return [
    toSend !== undefined && `Fillgate sent the order after ${elapsed(toSend)}.`,
    toAnswer !== undefined && `The broker answered in ${elapsed(toAnswer)}.`,
  ].filter((sentence) => sentence !== false);
}

export function pointsInWords(points: number): string {
  return points === 0 ? 'None' : `${counted(Math.abs(points), 'point')} ${points > 0 ? 'worse' : 'better'}`;
}

export function slippagesInWords(
  { execution, cause }: Pick<Fill, 'execution' | 'cause'>,
  currency: string,
  write: (price: number) => string,
): string[] {
  const against = (what: string, slippage: Schemas['Slippage'] | undefined) => {
    if (!slippage) return [];
    const { price, points, money: cost } = slippage;
    if (points === 0) return `Filled at ${what}.`;
    const outcome = cost ? `, which ${cost > 0 ? 'cost' : 'saved'} ${money(Math.abs(cost), currency)}` : '';
    return `${pointsInWords(points)} than ${what} of ${write(price)}${outcome}.`;
  };
  return [
    against("the signal's price", execution?.against_signal),
    against('the quote', execution?.against_quote),
    against(LEVELS[cause] ?? "the order's price", execution?.against_level),
  ].flat();
}
