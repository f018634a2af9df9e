import { Inject, Injectable } from '@nestjs/common';
import { randomInt } from 'node:crypto';
import type { Account } from '../../accounts/account.entity.js';
import { baseUrl, Config } from '../../platform/config.js';
import { isDuplicate } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import { newId } from '../../platform/ids.js';
import { Notices } from '../../platform/notices.js';
import type { Actor, Budget } from '../../platform/principal.js';
import { sha256 } from '../../platform/secrets.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { classifyExposure } from '../../trading/exposure.js';
import type { TradeIntent } from '../../trading/intent.js';
import type { Position } from '../../trading/records.js';
import { TAG_ALPHABET, TAG_NONCE_LENGTH, tagComment, type Source } from '../../trading/tag.js';
import { RequestStore } from '../requests/request-store.js';
import { RequestWaiter } from '../requests/request-waiter.js';
import type { Approval, StoredRequest } from '../requests/request.entity.js';
import { stateOf } from '../requests/stages.js';
import { transition, withhold } from '../requests/transition.js';
import { closesOfSamePosition, refuseEntry, refuseWhenFull, symbolBusy } from './admission.js';
import { Budgets } from './budgets.js';
import { SendQueue } from './send-queue.js';

export interface Submission {
  account: Account;
  actor: Actor;
  source: Source;
  key: string | undefined;
  fingerprint: string;
  budget?: Budget;
}

export interface Trade {
  intent: TradeIntent;
  /** The position that it closes or changes, as just read. */
  position?: Pick<Position, 'identifier' | 'type' | 'sl' | 'volume' | 'time_update_msc'>;
  /** It is not sent after this, even within the usual deadline. */
  notAfterMs?: number;
  /** It then waits for a person. */
  approval?: Omit<Approval, 'url'>;
}

export interface Taken {
  request: StoredRequest;
  replayed: boolean;
}

/** Takes a trade request in: once this returns it is in MySQL, and will reach a recorded outcome. */
@Injectable()
export class Intake {
  constructor(
    private readonly store: RequestStore,
    private readonly queue: SendQueue,
    private readonly waiter: RequestWaiter,
    private readonly budgets: Budgets,
    private readonly notices: Notices,
    @Inject(Config) private readonly config: Config,
  ) {}

  /**
   * `prepare` builds the trade or refuses it. A known key outranks every refusal, even one that became known while
   * this call was being checked: a repeated close must get its record, not "no such position".
   */
  async submit(submission: Submission, prepare: () => Trade | Promise<Trade>): Promise<Taken> {
    // The unique index knows nothing of a key that is stored as its hash.
    const recovered = submission.account.hasRecoveredKeys && (await this.replay(submission));
    if (recovered) return recovered;
    try {
      const request = this.newRequest(submission, await prepare());
      await this.admit(request);
      const budget = request.exposure === 'entry' && submission.budget;
      await (budget ? this.budgets.insertWithin(budget, request) : this.store.insert(request)).catch(
        async (error: unknown) => {
          if (!isDuplicate(error)) throw error;
          // Either the key is known, or another close of the position was stored in the same instant.
          await this.admit(request);
          throw symbolBusy([], 'Another close of this position came first.');
        },
      );
      if (request.stage === 'awaiting') await this.askForApproval(request);
      else this.queue.wake(request.accountId);
      return { request, replayed: false };
    } catch (error) {
      const replay = (error instanceof ApiError || error instanceof TerminalFailure) && (await this.replay(submission));
      if (replay) return replay;
      throw error;
    }
  }

  /**
   * For Fillgate's own keys, which several workers may submit. A trade that cannot be taken is recorded as not sent,
   * or one worker could give it up while another, a moment later, got it through.
   */
  async submitOwn(
    own: Omit<Submission, 'fingerprint'> & { key: string; fingerprint?: string },
    trade: Trade,
  ): Promise<StoredRequest> {
    const submission = { ...own, fingerprint: own.fingerprint ?? sha256(own.key) };
    try {
      return (await this.submit(submission, () => trade)).request;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const queued = this.newRequest(submission, trade);
      const step = withhold(error.code === 'symbol_busy' ? 'symbol_busy' : 'busy');
      const withheld = { ...queued, ...transition(queued, step, new Date()) };
      return this.store.insert(withheld).then(
        () => withheld,
        async (failure: unknown) => {
          const first = isDuplicate(failure) && (await this.replay(submission));
          if (first) return first.request;
          throw failure;
        },
      );
    }
  }

  async replay({ account, key, fingerprint }: Submission): Promise<Taken | undefined> {
    if (key === undefined) return undefined;
    if (account.hasRecoveredKeys) await this.store.reuniteKey(account.id, key);
    const first = await this.store.findByKey(account.id, key);
    if (!first) return undefined;
    if (first.fingerprint === fingerprint) return { request: first, replayed: true };
    throw new ApiError(
      'key_reused',
      `This idempotency key belongs to a different trade, ${first.id}, which is ${stateOf(first.stage)}. ` +
        'Nothing was sent. Use a new key for a new trade.',
    );
  }

  private askForApproval({ id, workspaceId, accountId, approval }: StoredRequest): Promise<void> {
    const message = `An order to ${approval?.side ?? ''} ${approval?.lots ?? 0} lots waits for approval: ${approval?.url ?? ''}`;
    return this.notices.tell({ workspaceId, accountId, kind: 'approval_wanted', subject: id, message });
  }

  private async admit(request: StoredRequest): Promise<void> {
    if (request.claim !== null) {
      const closes = closesOfSamePosition(request, await this.store.claiming(request.accountId));
      if (closes.length > 0) throw symbolBusy(closes, 'An earlier close of this position is unresolved.');
    } else if (request.exposure !== 'exit') {
      const unresolved = await this.store.unresolvedBriefly(request.accountId);
      const refusal =
        (request.exposure === 'entry' && refuseEntry(request, unresolved)) ||
        refuseWhenFull(unresolved, this.waiter.count);
      if (refusal) throw refusal;
    }
  }

  private newRequest(
    { account, actor, source, key, fingerprint }: Submission,
    { intent, position, notAfterMs = Infinity, approval }: Trade,
  ): StoredRequest {
    const exposure = classifyExposure(intent, position);
    const closing = intent.kind === 'close' || intent.kind === 'close_by' ? position : undefined;
    const createdAt = new Date();
    const { APPROVAL_DEADLINE_MS, ENTRY_DEADLINE_MS, REQUEST_DEADLINE_MS } = this.config;
    const deadlineMs = approval ? APPROVAL_DEADLINE_MS : exposure === 'entry' ? ENTRY_DEADLINE_MS : REQUEST_DEADLINE_MS;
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
      stage: approval ? 'awaiting' : 'queued',
      approval: approval ? { ...approval, url: `${baseUrl(this.config)}/app/approve/${account.id}/${id}` } : null,
      claim: closing?.identifier ?? null,
      positionBefore: closing ? { volume: closing.volume, time_update_msc: closing.time_update_msc } : null,
      createdAt,
      expiresAt: new Date(Math.min(createdAt.getTime() + deadlineMs, notAfterMs)),
      ...NOT_YET_KNOWN,
    };
  }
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
};

function newNonce(): string {
  return Array.from({ length: TAG_NONCE_LENGTH }, () => TAG_ALPHABET.charAt(randomInt(TAG_ALPHABET.length))).join('');
}
