/** An open position or a pending order, as the chart and the dialogs that change it see either. */
import { sideOf } from '../../../src/trading/vocabulary';
import { http, type Schemas } from '../api/client';
import { words } from '../ui/format';
import type { Term } from './levels';
import type { Trade } from './profit';
import { sendTrade } from './send-trade';

export interface Holding extends Trade {
  /** A netted position keeps its ticket when it turns round, and is then another holding. */
  id: string;
  ticket: Schemas['Int64'];
  isPending: boolean;
  /** Such as "buy limit 0.1". */
  label: string;
  terms: Record<Term, number>;
  /** The price at which a position would close now. An order has none. */
  market: number | undefined;
}

export function holdingOf(row: Schemas['PositionView'] | Schemas['PendingOrderView']): Holding {
  const { ticket, symbol, price_open, sl, tp } = row;
  const isPending = 'volume_current' in row;
  const volume = isPending ? row.volume_current : row.volume;
  const type = row.type ?? 'buy';
  return {
    id: `${ticket} ${type}`,
    ticket,
    isPending,
    label: `${words(type)} ${volume}`,
    symbol,
    side: sideOf(type),
    volume,
    entry: (isPending && row.stoplimit) || price_open,
    terms: { price: price_open, sl, tp },
    market: isPending ? undefined : row.price_current,
  };
}

export type Change = Partial<Record<Term, number>>;

export function sendChange(account: string, { ticket, isPending }: Holding, body: Change) {
  return isPending
    ? sendTrade(account, `modify ${ticket}`, (header) =>
        http.PATCH('/v1/accounts/{account}/orders/{order}', {
          params: { path: { account, order: ticket }, header },
          body,
        }),
      )
    : sendTrade(account, `levels ${ticket}`, (header) =>
        http.PATCH('/v1/accounts/{account}/positions/{position}', {
          params: { path: { account, position: ticket }, header },
          body,
        }),
      );
}
