import { Clock } from '../../clock/clock.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { SUCCEEDED } from '../requests/stages.js';
import type { BrokerRecords } from './evidence.js';

/** Wide enough that no error in the broker's clock can hide an order. */
const HISTORY_MARGIN_S = 2 * 86_400;
/**
 * The margin for an account with too many records for the wide one. It relies on the measured offset of the broker's
 * clock, and allows for summer time.
 */
const BUSY_MARGIN_MS = 2 * 3_600_000;

/** Reads the lists in the sequence in which an order moves through them, so that it cannot slip between two reads. */
export async function readBrokerRecords(terminal: RemoteTerminal, requests: StoredRequest[]): Promise<BrokerRecords> {
  const sought = requests.filter((request) => !SUCCEEDED.includes(request.stage));
  if (sought.length === 0)
    return { orders: [], historyOrders: [], deals: [], positions: await terminal.call('positions', {}) };

  const earliestMs = Math.min(...sought.map((request) => request.createdAt.getTime()));
  const query = {
    fromS: Math.floor(earliestMs / 1000) - HISTORY_MARGIN_S,
    toS: Math.ceil(Clock.nowMs() / 1000) + HISTORY_MARGIN_S,
  };
  const narrower =
    <List extends 'historyOrders' | 'historyDeals'>(list: List) =>
    (error: unknown) => {
      if (!(error instanceof TerminalFailure) || error.code !== 'range_too_large') throw error;
      return terminal.historySince(list, earliestMs - BUSY_MARGIN_MS);
    };
  return {
    orders: await terminal.call('orders', {}),
    historyOrders: await terminal.call('historyOrders', { query }).catch(narrower('historyOrders')),
    deals: await terminal.call('historyDeals', { query }).catch(narrower('historyDeals')),
    positions: await terminal.call('positions', {}),
  };
}
