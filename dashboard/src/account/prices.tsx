import { api, at, Refusal } from '../api/client';

const ASK_AGAIN_MS = 15_000;

/** A symbol's rules. They are read once, and are undefined while its account is not connected. */
export function useSymbol(account: string, symbol: string) {
  return api.useQuery('get', '/v1/accounts/{account}/symbols/{symbol}', at({ account, symbol }), {
    enabled: symbol !== '',
    staleTime: 'static',
    refetchInterval: ({ state }) => (state.data ? false : ASK_AGAIN_MS),
  });
}

export type WritePrice = (price: number) => string;

/** Zeros are added, but nothing is rounded off: a price that was refused for being off the grid has to show that. */
function padded(price: number, digits = 0): string {
  const places = { minimumFractionDigits: digits, maximumFractionDigits: Math.max(digits, 10) };
  return price.toLocaleString('en-US', { useGrouping: false, ...places });
}

/** For the prices of a request, as they were asked for. */
export function usePriceWriter(account: string, symbol: string): WritePrice {
  const digits = useSymbol(account, symbol).data?.digits;
  return (price) => padded(price, digits);
}

/** Where the advice on a rejection gives a price. */
const PRICE_IN_ADVICE =
  /(?<=\b(?:stop loss|take[ -]profit|price|bid|ask)(?:,| is) |legal one is (?:[\d.]+ or )?)\d+(?:\.\d+)?/g;

/** A message gives a price as JSON would, without the zeros at its end. */
export function withAdvicePricesWritten(message: string, write: WritePrice): string {
  return message.replace(PRICE_IN_ADVICE, (number) => write(Number(number)));
}

/** For a trade's `catch`. */
export function writingPrices(write: WritePrice) {
  return (error: unknown): never => {
    if (error instanceof Refusal && error.code === 'trade_rejected')
      error.message = withAdvicePricesWritten(error.message, write);
    throw error;
  };
}

/** A broker's price. MT5 writes one that is not set as 0. */
export function Price({ account, symbol, of }: { account: string; symbol: string; of: number }) {
  const digits = useSymbol(account, symbol).data?.digits;
  if (of === 0) return '–';
  return digits === undefined ? padded(of) : of.toFixed(digits);
}
