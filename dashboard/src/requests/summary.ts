import type { WritePrice } from '../account/prices';
import type { Schemas } from '../api/client';
import { words } from '../ui/format';

export function summary(sent: Schemas['TradeRequest'], write: WritePrice = String): string {
  const { action, type, volume, symbol, price, position, order } = sent;
  switch (action) {
    case 'deal':
      return String(position) === '0' ? `${type} ${volume} ${symbol}` : `close ${volume} ${symbol}`;
    case 'pending':
      return `${words(type)} ${volume} ${symbol} at ${write(price)}`;
    case 'sltp':
      return `set stops on ${symbol}`;
    case 'close_by':
      return `close ${symbol} by its opposite`;
    default:
      return `${action === 'remove' ? 'cancel' : 'modify'} order ${order}`;
  }
}

export type Change = NonNullable<Schemas['Approval']['change']>;

const TERMS = { price: 'price', stoplimit: 'limit price', sl: 'stop loss', tp: 'take profit' } as const;

export function changeSummary(change: Change, sent: Schemas['TradeRequest'], write: WritePrice): string {
  const { of, type, volume, before, after } = change;
  const steps = (Object.keys(TERMS) as (keyof typeof TERMS)[])
    .filter((term) => before[term] !== after[term])
    .map((term) => {
      if (after[term] === 0) return `remove the ${TERMS[term]} at ${write(before[term])}`;
      if (before[term] === 0) return `set a ${TERMS[term]} at ${write(after[term])}`;
      return `move the ${TERMS[term]} from ${write(before[term])} to ${write(after[term])}`;
    });
  if (of === 'order' && sent.type_time !== 'gtc') steps.push('change when it expires');
  const subject = `${of === 'order' ? 'pending' : 'open'} ${words(type)} of ${volume} ${sent.symbol}`;
  return `change the ${subject}: ${steps.join(', ') || 'its prices stay as they are'}`;
}
