/** A period's deals as a trader would tell them. Pure. */
import { wireTicket } from '../../platform/api/fields.js';
import { toUtcMs, type BrokerClock } from '../../trading/broker-time.js';
import { isTrade, netOf } from '../../trading/deals.js';
import { roundMoney, sum } from '../../trading/grid.js';
import type { Deal } from '../../trading/records.js';
import { plainName, TRANSFERS } from '../../trading/vocabulary.js';
import type { Fill } from './notices.dto.js';

const CAUSES: Partial<Record<Deal['reason'], string>> = {
  sl: ' by its stop loss',
  tp: ' by its take profit',
  so: ' by a stop-out',
};

/** Without the end of its sentence, such as "Closed 0.1 EURUSD at 1.095 by its stop loss". */
export function describeDeal({ type, entry, reason, volume, symbol, price }: Deal): string {
  const lots = `${volume} ${plainName(symbol)} at ${price}`;
  const dealt = `${type === 'buy' ? 'Bought' : 'Sold'} ${lots}`;
  if (entry === 'in') return dealt;
  return entry === 'inout' ? `${dealt}, reversing the position` : `Closed ${lots}${CAUSES[reason] ?? ''}`;
}

export function fillsOf(deals: readonly Deal[], clock: BrokerClock, digits: number): { net: number; fills: Fill[] } {
  const fills = deals
    .filter(isTrade)
    .sort((a, b) => a.time_msc - b.time_msc)
    .reverse()
    .map((deal) => ({
      at: new Date(toUtcMs(deal.time_msc, clock)).toISOString(),
      position: wireTicket(deal.position_id),
      message: `${describeDeal(deal)}.`,
      ...(deal.entry !== 'in' && { result: roundMoney(netOf(deal), digits) }),
    }));
  const earning = deals.filter(({ type }) => !TRANSFERS.includes(type));
  return { net: roundMoney(sum(earning.map(netOf)), digits), fills };
}
