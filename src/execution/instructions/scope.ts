import { mapName } from './chart-name.js';
import { tickerOf, type Message } from './instruction.js';
import { MAX_SYMBOL_LENGTH } from '../../hooks/messages/values.js';

/** The lanes of a hook that an alert is about. Null stands for all. */
export interface Scope {
  tag: string | null;
  ticker: string | null;
}

/** An alert without a tag is about the untagged lane, unless it has no symbol either or its format says otherwise. */
export function scopeOf(message: Message): Scope {
  const symbol = 'symbol' in message ? message.symbol : undefined;
  if (symbol === undefined) return { tag: message.tag ?? null, ticker: null };
  return { tag: message.anyTag ? null : (message.tag ?? ''), ticker: laneTicker(symbol) };
}

/** The one lane that an alert opens in. Its closing part can be about more. */
export function entryScopeOf(message: Message): Scope {
  return { ...scopeOf(message), tag: message.tag ?? '' };
}

/** Upper case can be longer, and the columns that hold it are not. */
export function laneTicker(symbol: string): string {
  return mapName(tickerOf(symbol)).slice(0, MAX_SYMBOL_LENGTH);
}
