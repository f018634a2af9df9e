/** What a trade loses at its stop. Sizing, the guard and approvals all get their figure from here. */
import Big from 'big.js';
import { openingPrice } from './exposure.js';
import { difference, roundMoney, sum } from './grid.js';
import type { Deal, Order, Position, SymbolSpec, Ticket } from './records.js';
import { lossPerLotByTicks } from './sizing.js';
import { sideOf, type Side } from './vocabulary.js';

const MAX_TRIAL_LOTS = 1000;

/** Lots that are open, or may come to be. */
export interface Stake {
  symbol: string;
  side: Side;
  lots: number;
  /** Where the loss is counted from. For a position it is the price now, since its loss so far is in the equity. */
  price: number;
  /** 0 without a stop. */
  sl: number;
  /** For a position: where it opened. */
  opened?: number;
  /** The position's identifier or the order's ticket, once there is one. */
  ticket?: Ticket;
}

export function stakeOfPosition(position: Position): Stake {
  const { symbol, type: side, volume: lots, price_current: price, sl, price_open: opened, identifier } = position;
  return { symbol, side, lots, price, sl, opened, ticket: identifier };
}

export function stakeOfOrder({ symbol, type, volume_current, price_open, price_stoplimit, sl, ticket }: Order): Stake {
  const price = openingPrice(type, price_open, price_stoplimit);
  return { symbol, side: sideOf(type ?? 'buy'), lots: volume_current, price, sl, ticket };
}

/** The same lots as a whole trade: from the price at which they opened, and with the commission for opening them. */
export function fromOpening({ opened, ...stake }: Stake): Stake {
  return { ...stake, price: opened ?? stake.price };
}

/** For one lot, in the account's currency. */
export interface Commission {
  opening: number;
  closing: number;
}

/** What these deals paid for a lot of each symbol. A side that has no deal is left out. */
export function commissionsIn(deals: readonly Deal[]): Map<string, Partial<Commission>> {
  const totals = new Map<string, Partial<Record<keyof Commission, { paid: Big; lots: Big }>>>();
  // A reversal opens and closes in one deal, and a close-by is mostly free, so neither shows a rate.
  for (const { symbol, entry, volume, commission, fee } of deals) {
    if (volume <= 0 || (entry !== 'in' && entry !== 'out')) continue;
    const side = entry === 'in' ? 'opening' : 'closing';
    const { paid = Big(0), lots = Big(0) } = totals.get(symbol)?.[side] ?? {};
    totals.set(symbol, {
      ...totals.get(symbol),
      [side]: { paid: paid.minus(commission).minus(fee), lots: lots.plus(volume) },
    });
  }
  const rate = ({ paid, lots }: { paid: Big; lots: Big }) => Math.max(0, paid.div(lots).round(6).toNumber());
  return new Map(
    [...totals].map(([symbol, { opening, closing }]) => [
      symbol,
      { ...(opening && { opening: rate(opening) }), ...(closing && { closing: rate(closing) }) },
    ]),
  );
}

/** A symbol that has not been traded is taken to cost as much as the dearest that has. */
export function commissionOn(symbol: string, known: ReadonlyMap<string, Partial<Commission>>): Commission {
  const rate = (side: keyof Commission) =>
    known.get(symbol)?.[side] ?? Math.max(0, ...[...known.values()].map((other) => other[side] ?? 0));
  return { opening: rate('opening'), closing: rate('closing') };
}

/** The volume to ask the terminal about. It rounds to cents, which would swallow what one lot of a small contract loses. */
export function trialLots({ volume_max }: Pick<SymbolSpec, 'volume_max'>): number {
  return Math.min(volume_max || 1, MAX_TRIAL_LOTS);
}

/** Whether the stop lies where the trade loses. Otherwise it costs only its commission. */
export function losesAtStop({ side, price, sl }: Pick<Stake, 'side' | 'price' | 'sl'>): boolean {
  return side === 'buy' ? sl < price : sl > price;
}

/** The profit of `trialLots` at the stop, in the symbol's profit currency, if it is the distance times the contract's size. */
export function profitByContract(
  { side, price, sl }: Pick<Stake, 'side' | 'price' | 'sl'>,
  spec: Pick<SymbolSpec, 'volume_max' | 'contract_size'>,
): number {
  const move = side === 'buy' ? difference(sl, price) : difference(price, sl);
  return roundMoney(Big(move).times(spec.contract_size).times(trialLots(spec)));
}

/**
 * What the price's move to the stop costs one lot. `profit` is the terminal's own figure for `trialLots`. Only where it
 * has none does the tick value stand in, and a host gives 0 for a tick value that it does not trust.
 */
export function lossPerLot(
  { price, sl }: Pick<Stake, 'price' | 'sl'>,
  profit: number | null,
  spec: Pick<SymbolSpec, 'volume_max' | 'tick_size' | 'tick_value_loss'>,
): number | null {
  if (profit !== null) return profit < 0 ? Big(-profit).div(trialLots(spec)).toNumber() : null;
  if (!(spec.tick_size > 0 && spec.tick_value_loss > 0)) return null;
  return lossPerLotByTicks(price, sl, spec);
}

/** A position's commission for opening has left the balance already. */
export function riskPerLot(loss: number, { opening, closing }: Commission, isOpen: boolean): number {
  return sum([loss, isOpen ? 0 : opening, closing]);
}

/** Null if any is: risk that cannot be measured has no bound. */
export function totalRisk(priced: readonly { lots: number; perLot: number | null }[]): number | null {
  let total = Big(0);
  for (const { lots, perLot } of priced) {
    if (perLot === null) return null;
    total = total.plus(Big(perLot).times(lots));
  }
  return roundMoney(total);
}
