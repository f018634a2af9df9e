/**
 * How much of one position is a credential's, and what that part has made or lost today. On a netting account several
 * traders can add to one position, so its deals are gone through in order.
 */
import Big from 'big.js';
import { netOf } from '../../trading/deals.js';
import { difference, sum, weightedPrice } from '../../trading/grid.js';
import type { Deal } from '../../trading/records.js';
import type { Side } from '../../trading/vocabulary.js';

/** Lots that were closed out of a shared position. The broker booked them at the average price of all its traders. */
export interface ClosedLots {
  symbol: string;
  side: Side;
  lots: number;
  price: number;
  closePrice: number;
}

export interface OwnShare {
  side: Side;
  /** All of the position, by its deals. */
  totalLots: number;
  lots: number;
  /** The average price at which the credential's lots opened. */
  price: number;
  /** Somebody else has opened lots in it. */
  isShared: boolean;
  /** Today's results and costs, without the results of `closedToday`. */
  bookedToday: number;
  closedToday: ClosedLots[];
}

const NOTHING: OwnShare = {
  side: 'buy',
  totalLots: 0,
  lots: 0,
  price: 0,
  isShared: false,
  bookedToday: 0,
  closedToday: [],
};

/** `deals` are all of one position, oldest first. `dayStartMsc` is on the broker's clock. */
export function ownShare(deals: readonly Deal[], isOwn: (deal: Deal) => boolean, dayStartMsc: number): OwnShare {
  return deals.reduce((share, deal) => {
    const isToday = deal.time_msc >= dayStartMsc;
    if (deal.reason !== 'other' || deal.volume === 0 || isOwn(deal))
      return afterDeal(share, deal, isOwn(deal), isToday);
    // The broker itself has closed the position and opens it again, as at a rollover. It stays whose it was.
    return share.isShared ? share : afterDeal(share, deal, true, isToday);
  }, NOTHING);
}

function afterDeal(before: OwnShare, deal: Deal, isOwn: boolean, isToday: boolean): OwnShare {
  const { type, volume } = deal;
  if (type !== 'buy' && type !== 'sell') {
    const charged = netOf(deal);
    const own = before.isShared ? partOf(charged, before.lots, before.totalLots) : charged;
    return isToday ? { ...before, bookedToday: sum([before.bookedToday, own]) } : before;
  }

  const closed = type === before.side ? 0 : Math.min(volume, before.totalLots);
  const opened = difference(volume, closed);
  // A close takes its maker's lots first, so that nobody else's close frees the credential's budget early.
  const othersLots = difference(before.totalLots, before.lots);
  const ownClosed = isOwn ? Math.min(closed, before.lots) : Math.max(0, difference(closed, othersLots));
  const kept = { volume: difference(before.lots, ownClosed), price: before.price };
  const added = { volume: isOwn ? opened : 0, price: deal.price };
  return {
    ...(isToday ? withResult(before, deal, { isOwn, closed, ownClosed }) : before),
    side: opened > 0 ? type : before.side,
    totalLots: sum([before.totalLots, -closed, opened]),
    lots: sum([kept.volume, added.volume]),
    price: weightedPrice([kept, added]),
    isShared: before.isShared || (opened > 0 && !isOwn),
  };
}

function withResult(
  share: OwnShare,
  { symbol, volume, price: closePrice, profit, swap, commission, fee }: Deal,
  { isOwn, closed, ownClosed }: { isOwn: boolean; closed: number; ownClosed: number },
): OwnShare {
  const { side, price, isShared, bookedToday, closedToday } = share;
  const costs = sum([commission, fee]);
  if (!isShared) {
    const ownCosts = isOwn ? costs : partOf(costs, ownClosed, volume);
    return { ...share, bookedToday: sum([bookedToday, profit, swap, ownCosts]) };
  }
  return {
    ...share,
    bookedToday: sum([bookedToday, partOf(swap, ownClosed, closed), isOwn ? costs : partOf(costs, ownClosed, volume)]),
    closedToday: ownClosed > 0 ? [...closedToday, { symbol, side, lots: ownClosed, price, closePrice }] : closedToday,
  };
}

export function partOf(amount: number, lots: number, ofLots: number): number {
  return ofLots > 0 ? Big(amount).times(lots).div(ofLots).round(8).toNumber() : 0;
}
