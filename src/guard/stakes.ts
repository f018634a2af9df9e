/** What an account has at stake, from the terminal's lists and from the entries that those do not show yet. */
import Big from 'big.js';
import { StoredRequest } from '../orders/requests/request.entity.js';
import { SUCCEEDED } from '../orders/requests/stages.js';
import type { Survey } from '../protocol/methods.js';
import { roundMoney, sum } from '../trading/grid.js';
import type { Stake } from '../trading/limits.js';
import type { Deal, Order, Position, SymbolSpec, Ticket } from '../trading/records.js';
import { lossPerLotByTicks } from '../trading/sizing.js';
import { tagOf } from '../trading/tag.js';
import { SIDES } from '../trading/vocabulary.js';

/** After this, lists that still show nothing of a filled entry are believed. */
const LAG_MS = 300_000;

type Level = Pick<Stake, 'symbol' | 'side' | 'lots'> & { price: number; sl: number };

export function riskOf({ symbol, side, lots, price, sl }: Level, specs: readonly SymbolSpec[]): number | null {
  if (!sl || (price > 0 && (side === 'buy' ? sl >= price : sl <= price))) return 0;
  const spec = specs.find(({ name }) => name === symbol);
  if (!spec || !(price > 0 && spec.tick_size > 0 && spec.tick_value_loss > 0)) return null;
  return roundMoney(Big(lossPerLotByTicks(price, sl, spec)).times(lots));
}

export function stakeOf(level: Level, specs: readonly SymbolSpec[]): Stake {
  const { symbol, side, lots } = level;
  return { symbol, side, lots, risk: riskOf(level, specs) };
}

/** From the price now, since what it has lost so far is in the equity already. */
export const positionLevel = ({ symbol, type, volume, price_current, sl }: Position): Level => ({
  symbol,
  side: type,
  lots: volume,
  price: price_current,
  sl,
});

export function orderLevel({ symbol, type, volume_current, price_open, price_stoplimit, sl }: Order): Level {
  return {
    symbol,
    side: type?.startsWith('sell') ? 'sell' : 'buy',
    lots: volume_current,
    price: price_stoplimit || price_open,
    sl,
  };
}

/** On a netting account the two sides of a symbol cannot be open together, so only the larger counts. */
export function lotsBySymbol(stakes: readonly Stake[], netting: boolean): Map<string, number> {
  const symbols = [...new Set(stakes.map(({ symbol }) => symbol))];
  return new Map(
    symbols.map((name) => {
      const sides = SIDES.map((wanted) =>
        sum(stakes.filter(({ symbol, side }) => symbol === name && side === wanted).map(({ lots }) => lots)),
      );
      return [name, netting ? Math.max(...sides) : sum(sides)];
    }),
  );
}

export const positionCount = (stakes: readonly Stake[], netting: boolean) =>
  netting ? new Set(stakes.map(({ symbol }) => symbol)).size : stakes.length;

export function totalRisk(stakes: readonly Stake[]): number | null {
  return stakes.some(({ risk }) => risk === null) ? null : sum(stakes.map(({ risk }) => risk ?? 0));
}

/** `listed` also stands for an entry that has been closed or cancelled since. */
export type Whereabouts = 'listed' | 'unseen' | 'void';

/** Undefined if only history can tell. */
export function whereabouts(
  request: StoredRequest,
  lists: Pick<Survey, 'positions' | 'orders'>,
  nowMs: number,
): Whereabouts | undefined {
  const { stage, orderTicket, settledAt, intent } = request;
  const tag = 'comment' in intent && tagOf(intent.comment);
  const isOurs = (ticket: Ticket, comment: string) => ticket === orderTicket || (tag && comment.startsWith(tag));
  if (settledAt && !SUCCEEDED.includes(stage)) return 'void';
  if (lists.positions.some(({ identifier, comment }) => isOurs(identifier, comment))) return 'listed';
  if (lists.orders.some(({ ticket, comment }) => isOurs(ticket, comment))) return 'listed';
  if (!settledAt) return 'unseen';
  return nowMs - settledAt.getTime() > LAG_MS ? 'listed' : undefined;
}

/** For an entry that went through and is in neither list under its own ticket. */
export function whereaboutsInHistory(
  { orderTicket }: StoredRequest,
  positions: readonly Position[],
  history: { orders: Order[]; deals: Deal[] },
): Whereabouts {
  const fill = history.deals.findLast(({ order }) => order === orderTicket);
  if (!fill) {
    const ended = history.orders.find(({ ticket }) => ticket === orderTicket)?.state;
    return ended === 'canceled' || ended === 'expired' || ended === 'rejected' ? 'listed' : 'unseen';
  }
  const position = positions.find(({ identifier }) => identifier === fill.position_id);
  if (position) return position.time_update_msc >= fill.time_msc ? 'listed' : 'unseen';
  const since = history.deals.filter((deal) => deal.position_id === fill.position_id && deal.time_msc >= fill.time_msc);
  const closedLots = sum(
    since.filter(({ entry }) => entry === 'out' || entry === 'out_by').map(({ volume }) => volume),
  );
  return closedLots >= fill.volume ? 'listed' : 'unseen';
}
