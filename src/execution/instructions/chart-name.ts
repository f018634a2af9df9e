const QUOTE_CURRENCIES = new Set([...Intl.supportedValuesOf('currency'), 'USDT', 'USDC']);
const SPLIT_PAIR = /(?<=^|:)([A-Z]{3,4}) ?[/_ -] ?([A-Z]{3,4})$/;

/**
 * TradingView's names have no lower case, and a delayed feed is the same market. EUR/USD is EURUSD, but only a currency
 * makes a pair: SPY/QQQ is a spread, and OIL-MAR a future.
 */
export function mapName(typed: string): string {
  return typed
    .trim()
    .toUpperCase()
    .replace(/(?:_DLY?)? ?: ?/, ':')
    .replace(SPLIT_PAIR, (split, base: string, quote: string) => (QUOTE_CURRENCIES.has(quote) ? base + quote : split));
}

export function tickerOf(symbol: string): string {
  return symbol.slice(symbol.lastIndexOf(':') + 1).trim();
}

export const MAX_SYMBOL_LENGTH = 128;
