/** Records for the tests of the pure parts, with only what a test cares about spelt out. */
import type { IntentOf } from '../../trading/intent.js';
import type { Deal, Order, Position } from '../../trading/records.js';
import type { StoredRequest } from './request.entity.js';

export const NOW = new Date('2026-03-02T10:00:00Z');
export const ago = (ms: number) => new Date(NOW.getTime() - ms);
export const TAG = 'Ab3xYz-r_';

export const BUY: IntentOf<'place'> = { kind: 'place', symbol: 'EURUSD', type: 'buy', volume: 1, comment: TAG };

export const targeting = (identifier: string) =>
  ({ position: identifier, identifier, symbol: 'EURUSD', side: 'buy' }) as const;

export function closeOf(identifier: string, volume = 1): IntentOf<'close'> {
  return { kind: 'close', ...targeting(identifier), volume, comment: TAG };
}

export function aRequest(fields: Partial<StoredRequest> = {}): StoredRequest {
  return {
    id: 'req_1',
    accountId: 'acc_1',
    workspaceId: 'ws_1',
    hostId: 'host_1',
    idempotencyKey: null,
    fingerprint: '',
    source: 'rest',
    actorKind: 'system',
    actorId: 'test',
    intent: BUY,
    symbol: 'EURUSD',
    exposure: 'entry',
    epoch: 0,
    stage: 'queued',
    approval: null,
    claim: null,
    journal: null,
    boot: null,
    sent: null,
    positionBefore: null,
    orderTicket: null,
    result: null,
    settlement: null,
    candidates: null,
    createdAt: NOW,
    expiresAt: NOW,
    handedAt: null,
    settledAt: null,
    followAt: null,
    absentSince: null,
    countsUntil: null,
    notBefore: null,
    repair: null,
    repairing: false,
    ...fields,
  } as StoredRequest;
}

export function aPosition(identifier: string, fields: Partial<Position> = {}): Position {
  return {
    ticket: identifier,
    identifier,
    symbol: 'EURUSD',
    volume: 1,
    price_open: 1.1,
    price_current: 1.1,
    sl: 0,
    tp: 0,
    profit: 0,
    swap: 0,
    magic: '0',
    comment: '',
    time_msc: 1000,
    time_update_msc: 1000,
    type: 'buy',
    ...fields,
  };
}

export function anOrder(ticket: string, fields: Partial<Order> = {}): Order {
  return {
    ticket,
    symbol: 'EURUSD',
    volume_initial: 1,
    volume_current: 0,
    price_open: 1.1,
    price_stoplimit: 0,
    sl: 0,
    tp: 0,
    time_expiration: 0,
    magic: '0',
    comment: TAG,
    position_id: ticket,
    position_by_id: '0',
    ...({
      type: 'buy',
      state: 'filled',
      reason: 'expert',
      type_time: 'gtc',
      time_setup_msc: 1000,
      time_done_msc: 1000,
    } as const),
    ...fields,
  };
}

export function aDeal(ticket: string, order: string, fields: Partial<Deal> = {}): Deal {
  return {
    ticket,
    order,
    position_id: order,
    symbol: 'EURUSD',
    volume: 1,
    price: 1.1,
    profit: 0,
    commission: 0,
    swap: 0,
    ...({ fee: 0, magic: '0', comment: TAG, time_msc: 1000, type: 'buy', entry: 'in', reason: 'expert' } as const),
    ...fields,
  };
}
