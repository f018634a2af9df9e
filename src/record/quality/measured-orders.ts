/** Joins the fills of one order, so that its delays count once. Pure. */
import Big from 'big.js';
import { compact } from '../../trading/compact.js';
import { roundMoney, sum, weightedPrice } from '../../trading/grid.js';
import { groupBy } from '../../trading/group-by.js';
import { NO_TICKET } from '../../trading/records.js';
import type { FillQuality, Slippage } from '../pairing/fill-quality.js';
import type { StoredFill } from '../record.entities.js';

/** A fill that is recorded later than this is history. */
const RECENT_MS = 3_600_000;

export const DELAYS = ['signalToArrivalMs', 'arrivalToSendMs', 'sendToAnswerMs'] as const;
export const SLIPPAGES = ['againstSignal', 'againstQuote', 'againstLevel'] as const;

export type MeasuredFill = Pick<StoredFill, 'accountId' | 'at' | 'lots' | 'deal' | 'facts'> & {
  tradeId: string;
  quality: FillQuality;
};

/** It has the other fields of its first fill. */
export type MeasuredOrder<Each extends MeasuredFill = MeasuredFill> = Each & { price: number };

const keyOf = ({ accountId, deal }: Pick<StoredFill, 'accountId' | 'deal'>) =>
  `${accountId} ${deal.order === NO_TICKET ? `deal ${deal.ticket}` : deal.order}`;

export function ordersOf<Each extends MeasuredFill>(fills: readonly Each[]): MeasuredOrder<Each>[] {
  return [...groupBy(fills, keyOf).values()].flatMap((parts) => {
    const [first] = parts;
    if (!first) return [];
    if (parts.length === 1) return { ...first, price: first.deal.price };
    const slippages = Object.fromEntries(SLIPPAGES.map((kind) => [kind, joined(parts, kind)]));
    return {
      ...first,
      lots: sum(parts.map(({ lots }) => lots)),
      price: weightedPrice(parts.map(({ lots, deal }) => ({ volume: lots, price: deal.price }))),
      quality: { ...first.quality, ...compact(slippages) },
    };
  });
}

/** The orders that have just been filled, and are measured for the first time. A back-fill has only Fillgate's own. */
export function newOrders(
  added: readonly StoredFill[],
  known: readonly StoredFill[],
  isBackFilled: boolean,
  nowMs: number,
): MeasuredOrder[] {
  const counted = new Set(known.filter(({ quality }) => quality).map(keyOf));
  const isNew = (fill: StoredFill) => {
    const filledMs = fill.facts.origin?.dealing?.sentMs ?? (isBackFilled ? fill.at.getTime() : -Infinity);
    return nowMs - filledMs <= RECENT_MS && !counted.has(keyOf(fill));
  };
  return ordersOf(
    added
      .filter(isNew)
      .flatMap(({ tradeId, quality, ...fill }) => (tradeId && quality ? { ...fill, tradeId, quality } : [])),
  );
}

export function totalDelayMs(quality: FillQuality): number {
  return DELAYS.reduce((total, kind) => total + (quality[kind] ?? 0), 0);
}

/** Against the price that its sender had in mind. */
export function mainSlippage({ againstSignal, againstLevel, againstQuote }: FillQuality): Slippage | undefined {
  return againstSignal ?? againstLevel ?? againstQuote;
}

/** Points are weighted by lots. */
function joined(fills: readonly MeasuredFill[], kind: (typeof SLIPPAGES)[number]): Slippage | undefined {
  const parts = fills.flatMap(({ lots, quality }) => (quality[kind] && lots > 0 ? { lots, ...quality[kind] } : []));
  if (!parts[0]) return undefined;
  const pointLots = parts.reduce((total, { lots, points }) => total.plus(Big(points).times(lots)), Big(0));
  const amounts = parts.flatMap(({ money }) => money ?? []);
  return {
    price: parts[0].price,
    points: roundMoney(pointLots.div(sum(parts.map(({ lots }) => lots))), 1),
    money: amounts.length === parts.length ? sum(amounts) : null,
  };
}
