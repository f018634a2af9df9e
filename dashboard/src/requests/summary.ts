import type { Schemas } from '../api/client';
import { words } from '../ui/format';

export function summary({ action, type, volume, symbol, price, position, order }: Schemas['TradeRequest']): string {
  switch (action) {
    case 'deal':
      return String(position) === '0' ? `${type} ${volume} ${symbol}` : `close ${volume} ${symbol}`;
    case 'pending':
      return `${words(type)} ${volume} ${symbol} at ${price}`;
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

export function changeSummary({ of, type, volume, before, after }: Change, sent: Schemas['TradeRequest']): string {
  const steps = (Object.keys(TERMS) as (keyof typeof TERMS)[])
    .filter((term) => before[term] !== after[term])
    .map((term) => {
      if (after[term] === 0) return `remove the ${TERMS[term]} at ${before[term]}`;
      if (before[term] === 0) return `set a ${TERMS[term]} at ${after[term]}`;
      return `move the ${TERMS[term]} from ${before[term]} to ${after[term]}`;
    });
  if (of === 'order' && sent.type_time !== 'gtc') steps.push('change when it expires');
  const subject = `${of === 'order' ? 'pending' : 'open'} ${words(type)} of ${volume} ${sent.symbol}`;
  return `change the ${subject}: ${steps.join(', ') || 'its prices stay as they are'}`;
}
