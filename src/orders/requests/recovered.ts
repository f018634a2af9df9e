/** Requests that a backup lacked, made anew from a host's journal. */
import { timeOf } from '../../platform/ids.js';
import type { SentRequest } from '../../protocol/send.js';
import { classifyExposure } from '../../trading/exposure.js';
import type { TradeIntent } from '../../trading/intent.js';
import { NO_TICKET, type TradeRequest } from '../../trading/records.js';
import { sourceOf } from '../../trading/tag.js';
import { opposite } from '../../trading/vocabulary.js';
import type { StoredRequest } from './request.entity.js';
import { stepFor, transition } from './transition.js';

/**
 * A journal has only the hash of a key. A recovered request is stored under this prefix and that hash, until the key is
 * used again.
 */
export const RECOVERED_KEY = 'fg:sha256:';

type RequestOrigin = Pick<StoredRequest, 'accountId' | 'workspaceId' | 'hostId' | 'journal'>;

export function recoverRequest(entry: SentRequest, place: RequestOrigin): StoredRequest {
  const { request: id, keyHash, fingerprint = '', outcome } = entry;
  const intent = intentOf(outcome.sent);
  const recordedAt = new Date(entry.atMs);
  const handedOver: StoredRequest = {
    ...place,
    id,
    fingerprint,
    intent,
    symbol: intent.symbol,
    exposure: classifyExposure(intent),
    epoch: 0,
    idempotencyKey: keyHash && RECOVERED_KEY + keyHash,
    source: sourceOf(outcome.sent.comment) ?? 'journal',
    approval: null,
    claim: intent.kind === 'close' || intent.kind === 'close_by' ? intent.identifier : null,
    actorKind: 'system',
    actorId: 'restore',
    stage: 'sending',
    boot: null,
    sent: null,
    positionBefore: null,
    orderTicket: null,
    result: null,
    settlement: null,
    candidates: null,
    createdAt: timeOf(id),
    expiresAt: recordedAt,
    handedAt: timeOf(id),
    settledAt: null,
    followAt: null,
    absentSince: null,
    countsUntil: null,
    notBefore: null,
    repair: null,
    repairing: false,
  };
  // `shown`: the send was long ago, so the positions reflect it by now.
  return { ...handedOver, ...transition(handedOver, { ...stepFor(handedOver, outcome), shown: true }, recordedAt) };
}

/**
 * What was sent to MT5 has the position's ticket but not its identifier. The two are equal unless the broker has
 * changed the ticket.
 */
function intentOf(sent: TradeRequest): TradeIntent {
  const { action, symbol, volume, price, stoplimit, sl, tp, order, position, position_by, magic, comment } = sent;
  const side = sent.type.startsWith('sell') ? 'sell' : 'buy';
  const target = { position, identifier: position, symbol, side: opposite(side) };
  if (action === 'remove') return { kind: 'cancel', order, symbol };
  if (action === 'modify') return { kind: 'modify', order, symbol, price, stoplimit, sl, tp };
  if (action === 'sltp') return { kind: 'levels', ...target, sl, tp };
  if (sent.type === 'close_by')
    return { kind: 'close_by', ...target, position_by, identifier_by: position_by, comment };
  if (position !== NO_TICKET) return { kind: 'close', ...target, volume, magic, comment };
  return { kind: 'place', symbol, type: sent.type, volume, price, stoplimit, sl, tp, magic, comment };
}
