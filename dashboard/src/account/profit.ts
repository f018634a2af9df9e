import type { Side } from '../../../src/trading/vocabulary';
import { answerOf, http } from '../api/client';

export interface Trade {
  symbol: string;
  side: Side;
  volume: number;
  entry: number;
}

/** What the trade comes to if it closes at `price`, by the terminal's own calculation. */
export function profitAt(account: string, { symbol, side, volume, entry }: Trade, price: number) {
  const params = { path: { account, symbol }, query: { side, volume, price_open: entry, price_close: price } };
  return answerOf(http.GET('/v1/accounts/{account}/symbols/{symbol}/profit', { params }));
}
