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
