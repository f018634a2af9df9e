/** From what the ticket holds to the order that it would send at this moment. */
import type { Side } from '../../../src/trading/vocabulary';
import { answerOf, at, type BodyOf, http, Refusal, type Schemas } from '../api/client';
import { type Level, LEVEL_KINDS, type LevelKind, priceOfLevel, TERM_NAMES, wrongSide } from './levels';

export type Order = BodyOf<'place_order'>;

export interface Draft {
  kind: 'market' | 'limit' | 'stop';
  price?: number;
  size: number;
  unit: 'lots' | 'risk_percent' | 'risk_amount';
  sl?: number;
  sl_unit: Level['unit'];
  tp?: number;
  tp_unit: Level['unit'];
}

/** A symbol on an account. */
export interface Market {
  account: string;
  symbol: Schemas['SymbolView'];
}

/** Shaped as the gateway's own refusal of a field, so that it is shown at that field. */
function problemAt(field: LevelKind, message: string): Refusal {
  const problems = [{ field, message }];
  return new Refusal(`${TERM_NAMES[field]} ${message}.`, 422, 'invalid_request', { problems });
}

function levelOf(kind: LevelKind, draft: Draft, side: Side, entry: number, { symbol }: Market): number | undefined {
  const value = draft[kind];
  if (value === undefined) return undefined;
  const price = priceOfLevel(kind, { value, unit: draft[`${kind}_unit`] }, side, entry, symbol);
  // MT5 would take a level of 0 for none.
  if (price <= 0) throw problemAt(kind, 'is further away than the price can fall');
  const problem = wrongSide(kind, side, entry, price, entry.toFixed(symbol.digits));
  if (problem) throw problemAt(kind, problem);
  return price;
}

/** Pips count from the order's own price, or else from the quote that it would be filled at. */
export async function orderFrom(market: Market, draft: Draft, side: Side) {
  const { account } = market;
  const { kind, price, size, unit } = draft;
  const symbol = market.symbol.name;
  const quoted = async () => {
    const tick = await answerOf(http.GET('/v1/accounts/{account}/symbols/{symbol}/tick', at({ account, symbol })));
    return side === 'buy' ? tick.ask : tick.bid;
  };
  const entry = price ?? (await quoted());
  const [sl, tp] = LEVEL_KINDS.map((level) => levelOf(level, draft, side, entry, market));
  if (unit !== 'lots' && sl === undefined) throw problemAt('sl', 'is needed to size by risk');
  const risk = { symbol, side, [unit]: size, sl, price };
  const sized =
    unit === 'lots'
      ? undefined
      : await answerOf(http.POST('/v1/accounts/{account}/orders/size', { ...at({ account }), body: risk }));
  const type = kind === 'market' ? side : (`${side}_${kind}` as const);
  const order: Order = { symbol, type, volume: sized?.volume ?? size, price, sl, tp };
  return { order, entry, warnings: sized?.warnings ?? [] };
}

/** The only side that its prices fit. Undefined while both do, as with levels in pips. */
export function sideFitting(draft: Draft, bid: number): Side | undefined {
  const entry = draft.price ?? bid;
  if (draft.sl !== undefined && draft.sl_unit === 'price') return draft.sl < entry ? 'buy' : 'sell';
  if (draft.tp !== undefined && draft.tp_unit === 'price') return draft.tp > entry ? 'buy' : 'sell';
  if (draft.kind === 'market') return undefined;
  return entry < bid === (draft.kind === 'limit') ? 'buy' : 'sell';
}
