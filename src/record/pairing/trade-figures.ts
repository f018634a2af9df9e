/** What a trade's fills come to. Pure. */
import Big from 'big.js';
import { isByBroker, netOf } from '../../trading/deals.js';
import { roundMoney, sum, weightedPrice } from '../../trading/grid.js';
import type { Deal, Ticket } from '../../trading/records.js';
import { riskDistance } from '../../trading/risk-multiples.js';
import { stripTag } from '../../trading/tag.js';
import type { DealEntry, Reason, Side } from '../../trading/vocabulary.js';
import type { Amounts, Fill } from '../fill.js';
import { makerOf, type Maker } from '../strategy.js';
import type { PairedTrade } from './pair-deals.js';

export const ENDINGS = ['stop_loss', 'take_profit', 'stop_out', 'reversed', 'close_by', 'closed'] as const;
export type Ending = (typeof ENDINGS)[number];

const ENDING_BY_REASON: Partial<Record<Reason, Ending>> = { sl: 'stop_loss', tp: 'take_profit', so: 'stop_out' };
const ENDING_BY_ENTRY: Partial<Record<DealEntry, Ending>> = { inout: 'reversed', out_by: 'close_by' };

/** A profit is rounded to the cent, so a smaller one would give too rough an exchange rate. */
const LEAST_TELLING_CENTS = 100;

/** Trades store it, so a field never changes its meaning. */
export interface TradeFigures extends Amounts {
  symbol: string;
  side: Side;
  maker: Maker;
  note: string | null;
  comment: string;
  /** All that was opened, and what is still open of that. */
  lots: number;
  openLots: number;
  /** Averages. */
  entryPrice: number | null;
  exitPrice: number | null;
  /** The closing orders that left some of it open. */
  partialExits: number;
  firstStop: number | null;
  /** What its first order would have lost at the first stop, before costs. */
  firstRisk: number | null;
  ending: Ending | null;
  /** Null where the broker ended it. */
  endedBy: Maker | null;
  /** The broker's history lacks some of its opening. */
  incomplete: boolean;
}

/** What is not in its fills, and so has to be kept when they are paired again. */
export interface TradeMemory {
  /** The first stop loss on the position, for a trade whose order had none. */
  seenStop: number | null;
  /** What one lot makes, in the account's currency, when the price moves by 1. */
  lotValue: number | null;
}

export function figuresOf(trade: PairedTrade, memory: TradeMemory, currencyDigits: number): TradeFigures {
  const { side, fills, heldLots, incomplete } = trade;
  const { entries, exits } = entriesAndExits(fills);
  const [first, last] = [entries[0], closingFill(trade)];
  const total = (amount: keyof Amounts) => sum(fills.map((fill) => fill[amount]));
  const firstStop = firstStopOf(trade, memory.seenStop);
  return {
    symbol: (first ?? exits[0])?.deal.symbol ?? '',
    side,
    maker: first ? makerOf(first.deal, first.facts.origin) : { source: 'other' },
    note: first?.facts.origin?.note ?? null,
    comment: stripTag(first?.deal.comment ?? ''),
    lots: Math.max(lotsOf(entries), lotsOf(exits)),
    openLots: heldLots,
    entryPrice: averagePrice(entries),
    exitPrice: averagePrice(exits),
    partialExits: new Set(exits.map(orderOf).filter((order) => order !== (last && orderOf(last)))).size,
    profit: total('profit'),
    commission: total('commission'),
    swap: total('swap'),
    fee: total('fee'),
    firstStop,
    firstRisk: firstRiskOf(trade, firstStop, memory.lotValue, currencyDigits),
    ending: last ? endingOf(last.deal) : null,
    endedBy: last && !isByBroker(last.deal) ? makerOf(last.deal, last.facts.origin) : null,
    incomplete,
  };
}

/** The result in multiples of the first risk. Null until it has ended. */
export function rOf(figures: TradeFigures): number | null {
  if (!figures.ending || !figures.firstRisk || figures.incomplete) return null;
  return roundMoney(Big(netOf(figures)).div(figures.firstRisk));
}

/** The fill that left it flat. */
export function closingFill({ fills, heldLots }: PairedTrade): Fill | undefined {
  return heldLots > 0 ? undefined : fills.findLast(({ effect }) => effect === 'closes');
}

/** The lots and the average price of the order that opened it. */
export function firstEntryOf({ fills }: PairedTrade): { lots: number; price: number } | undefined {
  const entries = fills.filter(({ effect }) => effect === 'opens');
  const first = entries.filter((fill) => entries[0] && orderOf(fill) === orderOf(entries[0]));
  const price = averagePrice(first);
  return price === null ? undefined : { lots: lotsOf(first), price };
}

/** A stop that does not lie where the trade loses is no measure of its risk. */
export function firstStopOf(trade: PairedTrade, seenStop: number | null): number | null {
  const [entry, facts] = [firstEntryOf(trade), trade.fills.find(({ effect }) => effect === 'opens')?.facts];
  // The broker's history comes first, since a pending order's stop may have been changed while it waited.
  const stops = [facts?.orderStop, facts?.origin?.stop, seenStop ?? undefined];
  return (entry && stops.find((stop) => riskDistance(trade.side, entry.price, stop))) ?? null;
}

/** The value of a lot at the exchange rate of its own day, which the terminal no longer has. */
export function impliedLotValue(trade: PairedTrade, currencyDigits: number): number | undefined {
  const { fills, heldLots, incomplete } = trade;
  const profit = sum(fills.map((fill) => fill.profit));
  // A close-by books the profit of two positions on one of them.
  if (heldLots > 0 || incomplete || fills.some(({ deal }) => deal.entry === 'out_by')) return undefined;
  if (Math.abs(profit) * 10 ** currencyDigits < LEAST_TELLING_CENTS) return undefined;
  const soldLessBought = fills.reduce(
    (total, { deal, lots }) => total.plus(Big(deal.price).times(deal.type === 'sell' ? lots : -lots)),
    Big(0),
  );
  const value = soldLessBought.eq(0) ? 0 : Big(profit).div(soldLessBought).toNumber();
  return value > 0 ? value : undefined;
}

function firstRiskOf(trade: PairedTrade, stop: number | null, lotValue: number | null, currencyDigits: number) {
  const entry = firstEntryOf(trade);
  const distance = entry && riskDistance(trade.side, entry.price, stop ?? undefined);
  return distance && lotValue ? roundMoney(distance.times(entry.lots).times(lotValue), currencyDigits) : null;
}

/** Some brokers close a position and open it again at each rollover. That is neither an exit nor an entry. */
function entriesAndExits(fills: readonly Fill[]): { entries: Fill[]; exits: Fill[] } {
  const dealt = fills.filter(({ effect }) => effect !== 'charge');
  const reopens = (closing?: Fill, opening?: Fill) =>
    closing?.effect === 'closes' && opening?.effect === 'opens' && opening.deal.reason === 'other';
  const own = dealt.filter((fill, index) => !reopens(fill, dealt[index + 1]) && !reopens(dealt[index - 1], fill));
  return {
    entries: own.filter(({ effect }) => effect === 'opens'),
    exits: own.filter(({ effect }) => effect === 'closes'),
  };
}

function endingOf({ reason, entry }: Deal): Ending {
  return ENDING_BY_REASON[reason] ?? ENDING_BY_ENTRY[entry] ?? 'closed';
}

const orderOf = ({ deal }: Fill): Ticket => deal.order;
const lotsOf = (fills: readonly Fill[]) => sum(fills.map(({ lots }) => lots));

function averagePrice(fills: readonly Fill[]): number | null {
  return weightedPrice(fills.map(({ lots, deal }) => ({ volume: lots, price: deal.price }))) || null;
}
