/** Orders of one kind of money, as callers are shown them. Pure. */
import type { Account } from '../../accounts/account.entity.js';
import { wireTicket } from '../../platform/api/fields.js';
import { groupBy } from '../../trading/group-by.js';
import type { Name } from '../../wording/ids.js';
import { strategyName } from '../strategy.js';
import { executionView } from '../trades/trade.views.js';
import { mainSlippage, totalDelayMs, type MeasuredFill, type MeasuredOrder } from './measured-orders.js';
import { pointKeyOf, qualityFigures } from './quality-figures.js';
import type { NotableFill, QualityReport } from './quality.dto.js';

const NOTABLE_FILLS = 5;

export type ReportedOrder = MeasuredOrder<MeasuredFill & { strategy: string }>;
type Figures = Omit<QualityReport, 'currency' | 'money' | 'accounts'>;

export function reportOn(
  orders: readonly ReportedOrder[],
  accounts: ReadonlyMap<string, Pick<Account, 'name' | 'server'>>,
  names: ReadonlyMap<string, Name>,
  limit: number,
): Figures {
  const cut: string[] = [];
  const rowsOf = <Heading>(
    list: keyof Figures,
    keyOf: (order: ReportedOrder) => string,
    headingOf: (order: ReportedOrder) => Heading,
  ) => {
    const busiestFirst = [...groupBy(orders, keyOf).values()].sort((a, b) => b.length - a.length);
    if (busiestFirst.length > limit) cut.push(list);
    return busiestFirst
      .slice(0, limit)
      .flatMap((some) => (some[0] ? { ...headingOf(some[0]), ...qualityFigures(some) } : []));
  };
  const highest = (scoreOf: (order: ReportedOrder) => number) =>
    orders
      .map((order) => ({ order, score: scoreOf(order) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, Math.min(limit, NOTABLE_FILLS))
      .map(({ order }) => notableView(order, accounts.get(order.accountId)?.name ?? '', names));
  const brokerOf = ({ accountId }: ReportedOrder) => accounts.get(accountId)?.server ?? '';

  return {
    ...qualityFigures(orders),
    by_broker: rowsOf('by_broker', brokerOf, (order) => ({ broker: brokerOf(order) })),
    by_symbol: rowsOf('by_symbol', pointKeyOf, ({ deal, facts }) => ({
      symbol: deal.symbol,
      point: facts.point === 0 ? null : (facts.point ?? null),
    })),
    by_strategy: rowsOf(
      'by_strategy',
      ({ strategy }) => strategy,
      ({ strategy }) => ({ strategy, name: strategyName(strategy, names) }),
    ),
    worst: highest(({ quality }) => mainSlippage(quality)?.money ?? 0),
    slowest: highest(({ quality }) => totalDelayMs(quality)),
    ...(cut.length > 0 && { cut }),
  };
}

function notableView(order: ReportedOrder, accountName: string, names: ReadonlyMap<string, Name>): NotableFill {
  const { tradeId, accountId, deal, at, lots, price, strategy, quality } = order;
  return {
    trade: tradeId,
    account: accountId,
    account_name: accountName,
    order: wireTicket(deal.order),
    at: at.toISOString(),
    symbol: deal.symbol,
    side: deal.type === 'buy' ? 'buy' : 'sell',
    lots,
    price,
    name: strategyName(strategy, names),
    execution: executionView(quality),
  };
}
