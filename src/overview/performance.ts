/** A period's result, from its deals. */
import { z } from 'zod';
import { roundMoney, sum } from '../trading/grid.js';
import { groupBy } from '../trading/group-by.js';
import type { Deal, Ticket } from '../trading/records.js';
import { sourceOf } from '../trading/tag.js';
import { TRANSFERS } from '../trading/vocabulary.js';

export const PerformanceTotals = z.object({
  net: z.number().describe('profit + commission + swap + fee.'),
  profit: z.number(),
  commission: z.number(),
  swap: z.number(),
  fee: z.number().describe('Includes charges, interest and dividends that belong to no trade.'),
  dealt_lots: z.number().describe('Opening and closing deals together.'),
  trades: z.int().describe('Positions that were closed, wholly or in part.'),
  wins: z.int(),
  losses: z.int(),
});
type PerformanceTotals = z.infer<typeof PerformanceTotals>;

export function isTrade(deal: Deal): boolean {
  return deal.type === 'buy' || deal.type === 'sell';
}

/** Who opened each position: a source of ours by its tag, `manual` for a person in MT5, or `other`. */
export function openersOf(deals: readonly Deal[]): Map<Ticket, string> {
  const openers = new Map<Ticket, string>();
  for (const deal of deals) {
    if (!isTrade(deal) || deal.entry !== 'in' || openers.has(deal.position_id)) continue;
    const byHand = deal.reason === 'client' || deal.reason === 'mobile' || deal.reason === 'web';
    openers.set(deal.position_id, byHand ? 'manual' : (sourceOf(deal.comment) ?? 'other'));
  }
  return openers;
}

/** A position's whole result goes to whoever opened it, whoever or whatever closed it. */
export function summarise(deals: readonly Deal[], openers: ReadonlyMap<Ticket, string>, currencyDigits: number) {
  const earning = deals.filter((deal) => !TRANSFERS.includes(deal.type));
  const trades = earning.filter(isTrade);
  const totalsBy = (nameOf: (deal: Deal) => string) =>
    [...groupBy(trades, nameOf)].map(([name, group]) => [name, totalsOf(group, currencyDigits)] as const);

  return {
    ...totalsOf(earning, currencyDigits),
    transfers: sum(deals.filter((deal) => TRANSFERS.includes(deal.type)).map((deal) => deal.profit)),
    by_symbol: totalsBy((deal) => deal.symbol).map(([symbol, totals]) => ({ symbol, ...totals })),
    by_source: totalsBy((deal) => openers.get(deal.position_id) ?? 'other').map(([source, totals]) => ({
      source,
      ...totals,
    })),
  };
}

function totalsOf(deals: readonly Deal[], currencyDigits: number): PerformanceTotals {
  const total = (amountOf: (deal: Deal) => number) => roundMoney(sum(deals.map(amountOf)), currencyDigits);
  const closes = (deal: Deal) => isTrade(deal) && deal.entry !== 'in';
  const results = [...groupBy(deals.filter(isTrade), (deal) => deal.position_id).values()]
    .filter((ofPosition) => ofPosition.some(closes))
    .map((ofPosition) => sum(ofPosition.map(netOf)));
  return {
    net: total(netOf),
    profit: total((deal) => (isTrade(deal) ? deal.profit : 0)),
    commission: total((deal) => deal.commission),
    swap: total((deal) => deal.swap),
    fee: total((deal) => (isTrade(deal) ? deal.fee : sum([deal.fee, deal.profit]))),
    dealt_lots: sum(deals.filter(isTrade).map((deal) => deal.volume)),
    trades: results.length,
    wins: results.filter((net) => net > 0).length,
    losses: results.filter((net) => net < 0).length,
  };
}

export function netOf({ profit, commission, swap, fee }: Deal): number {
  return sum([profit, commission, swap, fee]);
}
