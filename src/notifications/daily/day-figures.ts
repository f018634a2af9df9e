/** Adds the accounts' days up, as far as their money may be added. Pure. */
import type { Report, Results } from '../../record/performance/performance.dto.js';
import { MONEY_KINDS, type MoneyKind } from '../../record/money-kind.js';
import type { Highlights, RankedTrade } from '../../record/trades/trade-highlights.js';
import { sum } from '../../trading/grid.js';
import { groupBy } from '../../trading/group-by.js';

export type Score = Pick<Results, 'net' | 'trades' | 'wins' | 'losses'>;
export type NamedScore = Score & { name: string };

export interface AccountDay extends NamedScore, Highlights, Pick<Report, 'open_profit'> {
  currency: string;
  money: MoneyKind;
  by_strategy: (NamedScore & { strategy: string })[];
}

export type NamedTrade = RankedTrade & { account: string; strategyName?: string };

/** The day of all accounts that have one currency and one kind of money. */
export interface MoneyDay {
  currency: string;
  money: MoneyKind;
  total: Score;
  /** These two have the largest results first, whether won or lost. */
  accounts: NamedScore[];
  strategies: NamedScore[];
  best?: NamedTrade;
  worst?: NamedTrade;
  open: (Highlights['open'][number] & { account: string })[];
  /** Null while a terminal with open trades is away. */
  openProfit: number | null;
}

/** Real money first. An account that booked nothing and has nothing open is left out. */
export function byMoney(days: readonly AccountDay[]): MoneyDay[] {
  const active = days.filter((day) => hasMoved(day) || day.open.length > 0);
  return [...groupBy(active, ({ money, currency }) => `${money} ${currency}`).values()]
    .flatMap(([first, ...rest]) => (first ? addedUp(first, [first, ...rest]) : []))
    .sort((a, b) => MONEY_KINDS.indexOf(a.money) - MONEY_KINDS.indexOf(b.money) || b.total.trades - a.total.trades);
}

function addedUp({ currency, money }: AccountDay, days: readonly AccountDay[]): MoneyDay {
  const strategies = groupBy(
    days.flatMap(({ by_strategy }) => by_strategy),
    ({ strategy }) => strategy,
  );
  const trades = days.flatMap(namedTrades).sort((a, b) => b.net - a.net);
  const profits = days.filter(({ open }) => open.length > 0).map(({ open_profit }) => open_profit);
  return {
    currency,
    money,
    total: totalOf(days),
    accounts: largestFirst(days),
    strategies: largestFirst([...strategies.values()].map((rows) => ({ name: rows[0]?.name ?? '', ...totalOf(rows) }))),
    best: trades[0],
    worst: trades.at(-1),
    open: days.flatMap(({ name, open }) => open.map((held) => ({ ...held, account: name }))),
    openProfit: profits.every((profit) => profit !== null) ? sum(profits) : null,
  };
}

function namedTrades({ name: account, extremes, by_strategy }: AccountDay): NamedTrade[] {
  const nameOf = (trade: RankedTrade) => by_strategy.find(({ strategy }) => strategy === trade.strategy)?.name;
  return extremes.map((trade) => ({ ...trade, account, strategyName: nameOf(trade) }));
}

function totalOf(scores: readonly Score[]): Score {
  const total = (figure: keyof Score) => sum(scores.map((score) => score[figure]));
  return { net: total('net'), trades: total('trades'), wins: total('wins'), losses: total('losses') };
}

const hasMoved = ({ net, trades }: Score) => net !== 0 || trades > 0;

const largestFirst = (scores: readonly NamedScore[]) =>
  scores.filter(hasMoved).sort((a, b) => Math.abs(b.net) - Math.abs(a.net));
