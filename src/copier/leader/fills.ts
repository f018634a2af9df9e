/** The fills by which a leader's position has grown, and the leader's money before each. Pure. */
import Big from 'big.js';
import type { LeaderFigures } from '../../execution/instructions/copy.js';
import { signed } from '../../execution/lanes/copy-memory.js';
import { difference, roundMoney, sum, weightedPrice } from '../../trading/grid.js';
import { groupBy } from '../../trading/group-by.js';
import type { AccountInfo, Deal, Position, SymbolSpec, Ticket } from '../../trading/records.js';
import type { Reason } from '../../trading/vocabulary.js';
import { accountFor, changedMscOf, type Growth } from './position-changes.js';

/** What one order has added to a position. Its order and its reason are known only from a deal. */
export interface Fill {
  order?: Ticket;
  reason?: Reason;
  lots: number;
  price: number;
  madeMsc: number;
  comment: string;
  magic: Ticket;
  /** Commission and fees, as the broker books them: below 0. */
  costs: number;
}

/** The deals that lead up to the position as it is listed. Undefined while the history trails or is not loaded. */
export function dealsBehind({ listed, known, lots }: Growth, history: readonly Deal[]): readonly Deal[] | undefined {
  const untilListed = history.filter(({ time_msc }) => time_msc <= changedMscOf(listed));
  // A broker may have archived the position's first deals, or set its clock back.
  const sinceKnown = untilListed.filter(({ time_msc }) => time_msc > (known?.changedMsc ?? Infinity));
  const whole = [untilListed, history].find((deals) => accountFor(deals, listed));
  return whole ?? (accountFor(sinceKnown, { ...listed, volume: lots }) ? sinceKnown : undefined);
}

/** Oldest first. Without deals, the position itself stands for the fill. */
export function fillsOf(growth: Growth, history: readonly Deal[]): Fill[] {
  const { listed, known, lots } = growth;
  const entries = (dealsBehind(growth, history) ?? []).filter(
    ({ type, reason }) => type === listed.type && reason !== 'other',
  );

  const latest: Deal[] = [];
  let unexplained = lots;
  for (const deal of entries.toReversed()) {
    if (unexplained === 0) break;
    const volume = Math.min(deal.volume, unexplained);
    latest.unshift({ ...deal, volume });
    unexplained = difference(unexplained, volume);
  }
  const fills = [...groupBy(latest, ({ order }) => order).values()].flatMap(fillOfOrder);
  return unexplained > 0 ? [fillOfPosition(listed, unexplained, !known), ...fills] : fills;
}

function fillOfOrder(deals: Deal[]): Fill | [] {
  const last = deals.at(-1);
  if (!last) return [];
  const { order, reason, time_msc: madeMsc, comment, magic } = last;
  const lots = sum(deals.map(({ volume }) => volume));
  const costs = sum(deals.flatMap(({ commission, fee }) => [commission, fee]));
  return { order, reason, lots, price: weightedPrice(deals), madeMsc, comment, magic, costs };
}

/** A position has the ticket of the order that opened it. A netted one shows the comment of its latest order. */
function fillOfPosition(listed: Position, lots: number, isNew: boolean): Fill {
  const { comment, magic } = listed;
  if (!isNew) return { lots, price: listed.price_current, madeMsc: changedMscOf(listed), comment, magic, costs: 0 };
  return { order: listed.ticket, lots, price: listed.price_open, madeMsc: listed.time_msc, comment, magic, costs: 0 };
}

export function figuresOf({ currency, balance, equity }: AccountInfo, spec: SymbolSpec): LeaderFigures {
  const { contract_size, currency_profit, tick_size, tick_value } = spec;
  return { currency, balance, equity, spec: { contract_size, currency_profit, tick_size, tick_value } };
}

/** A follower has not paid for the trade yet. Without this, two accounts of one size would not get the same lots. */
export function figuresBefore(fill: Fill, listed: Position, info: AccountInfo, spec: SymbolSpec): LeaderFigures {
  const ticks = Big(listed.price_current).minus(fill.price).div(spec.tick_size);
  const profit =
    fill.lots === listed.volume
      ? Big(listed.profit)
      : ticks.times(spec.tick_value).times(signed(listed.type, fill.lots));
  const before = (now: number, change: Big) => roundMoney(Big(now).minus(change), info.currency_digits);
  const [balance, equity] = [before(info.balance, Big(fill.costs)), before(info.equity, profit.plus(fill.costs))];
  return figuresOf({ ...info, balance, equity }, spec);
}
