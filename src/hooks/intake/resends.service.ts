import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { DeliveryLog } from '../../execution/deliveries/delivery-log.js';
import { ExecutionService } from '../../execution/execution.service.js';
import { RequestReports } from '../../orders/requests/request-reports.js';
import { Database } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import type { Actor } from '../../platform/principal.js';
import { sha256 } from '../../platform/secrets.js';
import { AlertLog } from '../log/alert-log.service.js';
import { Alert } from '../log/alert.entity.js';
import { lockHook } from '../setup/hook-lock.js';
import { findTarget, requireTarget } from '../setup/targets.js';
import { timingOf } from './age.js';
import { AlertRecorder } from './alert-recorder.js';
import type { Resend, ResentAlert } from './by-hand.dto.js';
import { fanOut } from './fan-out.js';
import { attemptsOf, findSendings, withNewerSendings } from './resend-history.js';
import { messageToResend } from './resend-rules.js';

const KEY_KEPT_MS = 7 * 86_400_000;

@Injectable()
export class Resends {
  constructor(
    private readonly requests: RequestReports,
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly log: AlertLog,
    private readonly deliveries: DeliveryLog,
    private readonly recorder: AlertRecorder,
    private readonly execution: ExecutionService,
  ) {}

  async resend(actor: Actor, hookId: string, asked: Resend): Promise<ResentAlert> {
    const claim = asked.idempotency_key === undefined ? null : sha256(`resend ${asked.idempotency_key}`);
    const original = await this.log.find(hookId, asked.alert);
    // The long search is made before the lock, which holds up the hook's alerts. Only what is newer is read under it.
    const known = await findSendings(this.db.manager, original.alert);

    const { alert, deliveries, replayed } = await this.db.transaction(async (manager) => {
      const hook = await lockHook(manager, hookId);
      const accounts = [
        ...new Set(asked.accounts.map((name) => findTarget(hook.targets, name)?.account ?? name)),
      ].sort();
      const digest = sha256(JSON.stringify([asked.alert, accounts]));
      const first = claim && (await this.findFirst(manager, hookId, claim, digest));
      if (first) return { alert: first, deliveries: [], replayed: true };

      const receivedAt = Clock.now();
      const targets = accounts.map((account) => requireTarget(hook.targets, account));
      const { alerts } = await withNewerSendings(manager, known);
      const sent = (await this.deliveries.of(alerts, manager)).filter(({ accountId }) => accounts.includes(accountId));
      const attempts = await attemptsOf(manager, this.requests, sent);
      const parsed = messageToResend(hook, original, attempts, targets, receivedAt.getTime());
      const { firing, enterByMs } = timingOf(parsed, receivedAt.getTime(), hook.maxAgeS);
      const { nextId } = await this.recorder.readEarlier(manager, hook, []);
      const [id, { raw, tag, ticker, id: originalId }] = [nextId('alr'), original.alert];
      const resent: Alert = {
        id,
        hookId,
        source: 'resend',
        state: 'accepted',
        reason: null,
        message: null,
        raw,
        parsed,
        tag,
        ticker,
        claim,
        digest,
        originalId,
        receivedAt,
      };
      // Whoever sends it again wants the price of now, so the old signal neither limits it nor counts as its slippage.
      const job = { hook: hookId, message: parsed, firing: { ...firing, id }, signal: {}, enterByMs };
      const recorded = { alert: resent, deliveries: fanOut(job, targets, nextId) };

      await this.recorder.write(manager, [recorded]);
      const change = { action: 'hook.resend', workspace: hook.workspaceId, subject: hookId } as const;
      await this.audit.record(actor, { ...change, details: { alert: id, original: originalId, accounts } }, manager);
      return { ...recorded, replayed: false };
    });
    this.execution.wake(deliveries);
    return { ...(await this.log.view(hookId, alert.id)), replayed };
  }

  /** The resend that holds a key, unless that was so long ago that the key is free. */
  private async findFirst(
    manager: EntityManager,
    hookId: string,
    claim: string,
    digest: string,
  ): Promise<Alert | null> {
    const first = await manager.findOneBy(Alert, { hookId, claim });
    if (!first) return null;
    if (Clock.nowMs() - first.receivedAt.getTime() > KEY_KEPT_MS) {
      await manager.update(Alert, { id: first.id }, { claim: null });
      return null;
    }
    if (first.digest === digest) return first;
    const message = `This key made ${first.id}, a resend of another alert or to other accounts. Use a new key.`;
    throw new ApiError('key_reused', message, { fields: { alert: first.id } });
  }
}
