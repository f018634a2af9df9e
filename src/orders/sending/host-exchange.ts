import { Inject, Injectable } from '@nestjs/common';
import { Config } from '../../platform/config.js';
import { hasElapsed } from '../../platform/elapsed.js';
import { Log } from '../../platform/log.js';
import { sha256 } from '../../platform/secrets.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { InquiryAnswer } from '../../protocol/send.js';
import type { HostSession } from '../../terminal/host-session.js';
import { Terminals } from '../../terminal/terminals.js';
import type { TradeIntent } from '../../trading/intent.js';
import type { Source } from '../../trading/tag.js';
import { RequestStore } from '../requests/request-store.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { stepFor, withhold, type RequestStep } from '../requests/transition.js';
import { RejectionAdvisor } from './rejection-advisor.js';

/**
 * Once a host is asked about a request that it has not seen, it refuses that request for good. So another worker's
 * send gets this long to arrive before this one asks.
 */
const HAND_OVER_GRACE_MS = 1000;
/** The host reads the market before it sends, and the positions after. */
const HOST_OVERHEAD_MS = 10_000;

/**
 * The sources whose callers read advice on a rejection. Alerts and managed stops check the symbol's rules themselves,
 * and retry at once.
 */
const ADVISED: readonly (Source | 'journal')[] = ['rest', 'mcp', 'cli', 'dashboard'];

/** Takes a request that has been handed over to its host, and stores what comes of it. */
@Injectable()
export class HostExchange {
  constructor(
    private readonly store: RequestStore,
    private readonly terminals: Terminals,
    private readonly advisor: RejectionAdvisor,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  /** Undefined if the host did not answer. That, or a crash, leaves `sending`, which `recover` resolves by its journal. */
  async send(session: HostSession, request: StoredRequest, intent: TradeIntent): Promise<RequestStep | undefined> {
    if (!session.isOpen) return withhold('account_not_connected');
    const frame = {
      account: request.accountId,
      request: request.id,
      keyHash: request.idempotencyKey === null ? null : sha256(request.idempotencyKey),
      fingerprint: request.idempotencyKey === null ? undefined : request.fingerprint,
      journal: session.hello.journal,
      boot: session.hello.boot,
      exposure: request.exposure,
      epoch: request.epoch,
      intent,
      ...session.deadlineAt(request.expiresAt),
      timeoutMs: this.config.SEND_TIMEOUT_MS,
    };
    return this.stepFrom(request, session.call('send', frame, this.answerTimeoutMs));
  }

  /** For a request that was handed over by a sender that has died, stalled or lost its link. */
  async recover(request: StoredRequest): Promise<boolean> {
    const session = this.terminals.link(request.hostId)?.session;
    if (!session || !hasElapsed(request.handedAt ?? 0, HAND_OVER_GRACE_MS)) return false;
    const about = { account: request.accountId, request: request.id };
    const step = await this.stepFrom(request, session.call('inquire', about, this.answerTimeoutMs));
    if (step) await this.record(request, step);
    return step !== undefined;
  }

  async record(request: StoredRequest, step: RequestStep): Promise<void> {
    const moved = await this.store.advance(request, await this.withAdvice(request, step));
    if (moved) this.log.info({ request: moved.id, account: moved.accountId, stage: moved.stage }, 'Trade request');
  }

  private get answerTimeoutMs(): number {
    return this.config.SEND_TIMEOUT_MS + HOST_OVERHEAD_MS;
  }

  private async stepFrom(request: StoredRequest, answer: Promise<InquiryAnswer>): Promise<RequestStep | undefined> {
    try {
      return stepFor(request, await answer);
    } catch (err) {
      if (!(err instanceof TerminalFailure)) throw err;
      // That the host did not answer says nothing about the trade. It is asked again.
      this.log.warn({ request: request.id, cause: err.message }, 'A host did not answer about a request');
      return undefined;
    }
  }

  /** Adds advice to a rejection before it is stored, so that the first answer and every replay say the same. */
  private async withAdvice(
    { accountId, hostId, source, intent }: StoredRequest,
    step: RequestStep,
  ): Promise<RequestStep> {
    const { result, sent } = step.facts ?? {};
    const isRejection = result?.kind === 'breach' || (result?.kind === 'answer' && step.event === 'reject');
    if (!isRejection || !ADVISED.includes(source)) return step;
    const terminal = this.terminals.of(accountId, hostId);
    const advice =
      result.kind === 'breach'
        ? await this.advisor.onBreach(terminal, intent, result)
        : sent && (await this.advisor.onRetcode(terminal, intent, sent, result.retcode));
    return advice ? { ...step, facts: { ...step.facts, result: { ...result, advice } } } : step;
  }
}
