/** From a trade that a caller wants to the request that is stored for it. */
import { randomInt } from 'node:crypto';
import { Clock } from '../../clock/clock.js';
import { type Config, baseUrl } from '../../platform/config.js';
import { newId } from '../../platform/ids.js';
import { classifyExposure } from '../../trading/exposure.js';
import type { TradeIntent } from '../../trading/intent.js';
import type { Position } from '../../trading/records.js';
import { TAG_ALPHABET, TAG_NONCE_LENGTH, tagComment, type Source } from '../../trading/tag.js';
import type { StoredRequest, Approval } from '../requests/request.entity.js';
import type { ApprovalHeadroom, Spender } from './budgets.js';

export interface Submission extends Spender {
  source: Source;
  key: string | undefined;
  fingerprint: string;
  /** When the call reached the gateway, from which an entry's deadline counts. Default: now. */
  arrivedMs?: number;
}

export interface Trade {
  intent: TradeIntent;
  /** The position that it closes or changes, as just read. */
  position?: Pick<Position, 'identifier' | 'type' | 'sl' | 'volume' | 'time_update_msc'>;
  /** It is not sent after this, even within the usual deadline. */
  notAfterMs?: number;
  /** If set, the request waits for a person's approval. */
  approval?: Omit<Approval, 'url'>;
  /** Set for an order that cannot wait for its `approval`: whether a person has given that already. */
  approvedBefore?: boolean;
  /** The order needs no approval, unless other orders of its credential use up this headroom before it is stored. */
  withoutApproval?: ApprovalHeadroom & { approval: Omit<Approval, 'url'> };
  /** A close whose aim is that nothing is left of the position. It may follow a close whose outcome is unclear. */
  closesAll?: boolean;
}

export function newRequest(
  { account, actor, source, key, fingerprint, arrivedMs = Clock.nowMs() }: Submission,
  { intent, position, notAfterMs = Infinity, approval, approvedBefore }: Trade,
  config: Config,
): StoredRequest {
  const exposure = classifyExposure(intent, position);
  const closing = intent.kind === 'close' || intent.kind === 'close_by' ? position : undefined;
  const createdAt = Clock.now();
  const { APPROVAL_DEADLINE_MS, ENTRY_DEADLINE_MS, REQUEST_DEADLINE_MS } = config;
  const waits = approval !== undefined && approvedBefore === undefined;
  const hasEntryDeadline = exposure === 'entry' && !waits;
  const deadlineMs = hasEntryDeadline
    ? arrivedMs + ENTRY_DEADLINE_MS
    : createdAt.getTime() + (waits ? APPROVAL_DEADLINE_MS : REQUEST_DEADLINE_MS);
  const id = newId('req');
  return {
    id,
    accountId: account.id,
    workspaceId: account.workspaceId,
    hostId: account.hostId,
    idempotencyKey: key ?? null,
    fingerprint,
    source,
    actorKind: actor.kind,
    actorId: actor.id,
    intent: 'comment' in intent ? { ...intent, comment: tagComment(newNonce(), source, intent.comment) } : intent,
    symbol: intent.symbol,
    exposure,
    epoch: account.killEpoch,
    stage: waits ? 'awaiting' : 'queued',
    approval: approval ? { ...approval, url: `${baseUrl(config)}/app/approve/${account.id}/${id}` } : null,
    claim: closing?.identifier ?? null,
    positionBefore: closing ? { volume: closing.volume, time_update_msc: closing.time_update_msc } : null,
    createdAt,
    expiresAt: new Date(Math.min(deadlineMs, notAfterMs)),
    ...NOT_YET_KNOWN,
  };
}

const NOT_YET_KNOWN = {
  journal: null,
  boot: null,
  sent: null,
  orderTicket: null,
  result: null,
  settlement: null,
  candidates: null,
  handedAt: null,
  settledAt: null,
  followAt: null,
  absentSince: null,
  countsUntil: null,
  notBefore: null,
  repair: null,
  repairing: false,
};

function newNonce(): string {
  return Array.from({ length: TAG_NONCE_LENGTH }, () => TAG_ALPHABET.charAt(randomInt(TAG_ALPHABET.length))).join('');
}
