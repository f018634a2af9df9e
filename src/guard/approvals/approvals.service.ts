import { Inject, Injectable } from '@nestjs/common';
import { CredentialRepository } from '../../access/credential-repository.js';
import { EnforcesRevocations } from '../../access/extension-points.js';
import { Revocations } from '../../access/revocations.js';
import type { AccountCall } from '../../accounts/account-call.js';
import type { Account } from '../../accounts/account.entity.js';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { RiskPricing } from '../../market/risk-pricing.service.js';
import type { NamedRequest } from '../../orders/orders.dto.js';
import { RequestsService } from '../../orders/requests.service.js';
import { PendingRequests } from '../../orders/requests/pending-requests.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import { RequestWaiter } from '../../orders/requests/request-waiter.js';
import type { StoredRequest, Approval } from '../../orders/requests/request.entity.js';
import { accountRequestView } from '../../orders/requests/request.views.js';
import { type RequestStep, withhold, withholdForBreach } from '../../orders/requests/transition.js';
import { Budgets } from '../../orders/sending/budgets.js';
import { APPROVAL_WANTED } from '../../orders/sending/intake.js';
import { SendQueue } from '../../orders/sending/send-queue.js';
import { Config } from '../../platform/config.js';
import { ApiError } from '../../platform/errors.js';
import { extensionPoint, Extensions } from '../../platform/extensions.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import { Guard } from '../checks/guard.service.js';
import type { ApprovalView, WaitingInstruction } from './approvals.dto.js';

const IDLE_MS = 30_000;

/** Marks a method that lists what else waits for a person in these workspaces, beside single requests. */
export const ListsApprovals =
  extensionPoint<(workspaces: readonly string[]) => Promise<WaitingInstruction[]>>('ListsApprovals');

/** Entries that wait for a person. */
@Injectable()
export class ApprovalsService {
  constructor(
    private readonly pending: PendingRequests,
    private readonly credentials: CredentialRepository,
    private readonly guard: Guard,
    private readonly pricing: RiskPricing,
    private readonly requests: RequestsService,
    private readonly store: RequestStore,
    private readonly queue: SendQueue,
    private readonly waiter: RequestWaiter,
    private readonly audit: AuditService,
    private readonly revocations: Revocations,
    private readonly extensions: Extensions,
    private readonly budgets: Budgets,
    @Inject(Config) private readonly config: Config,
  ) {}

  @Recurring({ name: 'Ending unanswered approvals', everyMs: 1000, idleMs: IDLE_MS, wakeOn: [APPROVAL_WANTED] })
  async endOverdue(): Promise<'idle' | undefined> {
    const expiring = await this.pending.approvalsExpiringBy(new Date(Clock.nowMs() + IDLE_MS));
    for (const request of expiring) {
      if (request.expiresAt <= Clock.now()) await this.store.advance(request, withhold('not_approved'));
    }
    return expiring.length > 0 ? undefined : 'idle';
  }

  @EnforcesRevocations()
  async withdrawRevoked(): Promise<void> {
    const askers = await this.pending.approvalSeekers();
    for (const { id, workspace, grant } of await this.revocations.standings(askers)) {
      if (grant?.scopes.includes('trade')) continue;

      for (const request of await this.pending.approvalsSoughtBy(id, workspace))
        await this.store.advance(request, withhold('credential_revoked'));
    }
  }

  /** The oldest first. */
  async waiting(workspaces: readonly string[]) {
    const requests = (await this.pending.awaitingApproval(workspaces)).map(accountRequestView);
    const others = await Promise.all(this.extensions.all(ListsApprovals).map(({ run }) => run(workspaces)));
    return [...requests, ...others.flat()].sort((a, b) => a.created_at.localeCompare(b.created_at));
  }

  async describe(account: Account, id: string): Promise<ApprovalView> {
    const request = await this.requests.get(account, id);
    const { approval, intent, actorId } = request;
    if (!approval) throw new ApiError('no_such_request', 'This request needed no approval.');
    // The limits can give an order its stop, and so can the netted position that it adds to.
    const judged = intent.kind === 'place' && (await this.guard.preview(account, intent)).intent;
    const sl = judged && judged.kind === 'place' ? (judged.sl ?? 0) : approval.sl;
    const priced = await this.price(account, request, { ...approval, sl }).catch(unlessTerminalFailed);

    const view = accountRequestView(request);
    const change = changeOf(request, approval);
    return {
      // A change names only the fields that it changes, but the person must see the whole order or position that
      // results.
      request: {
        ...view,
        sent: { ...view.sent, ...change?.after, type: change?.type ?? view.sent.type, volume: approval.lots, sl },
      },
      change,
      asked_by: (await this.credentials.nameOf(actorId)) ?? actorId,
      expires_at: request.expiresAt.toISOString(),
      price_then: approval.quote,
      price_now: priced?.quote ?? null,
      risk: priced?.risk ?? null,
      currency: priced?.currency ?? null,
    };
  }

  private price(account: Account, { intent, symbol }: StoredRequest, { side, lots, sl, entry }: Approval) {
    // With the ticket, the position's own lots are not counted a second time.
    const held = intent.kind === 'levels' ? intent.identifier : undefined;
    return this.pricing.ofOrder(account, { symbol, side, lots, sl, entry, ticket: held });
  }

  /** Only the first answer counts. Any later one is told how the request stands. */
  async answer(call: AccountCall<NamedRequest>, verdict: 'approve' | 'decline'): Promise<StoredRequest> {
    const {
      caller: person,
      subject: account,
      input: { request: id },
      arrivedMs,
    } = call;
    // The key that asked may have expired since revocations were last enforced.
    await this.withdrawRevoked();
    const request = await this.requests.get(account, id);
    const nowMs = Clock.nowMs();
    if (request.stage === 'awaiting') {
      const inTime = request.expiresAt.getTime() > nowMs;
      const moved = await this.store.advance(
        request,
        !inTime
          ? withhold('not_approved')
          : verdict === 'approve'
            ? await this.approval(request, arrivedMs)
            : withhold('declined'),
      );
      if (moved?.stage === 'queued') this.queue.wake(account.id);
      if (moved && inTime)
        await this.audit.record(person, {
          action: `request.${verdict}`,
          workspace: account.workspaceId,
          subject: account.id,
          details: { request: id },
        });
    }
    return this.waiter.answer(await this.requests.get(account, id), nowMs + this.config.ANSWER_WAIT_MS);
  }

  /** Approval lifts no other limit. While the request waited, the price may have moved away from its stop. */
  private async approval(request: StoredRequest, arrivedMs: number): Promise<RequestStep> {
    const [asker] = await this.revocations.standings([{ id: request.actorId, workspace: request.workspaceId }]);
    const breach = await this.budgets.breachInMoney(asker?.grant?.budget ?? {}, request);
    if (breach) return withholdForBreach(breach);
    return { event: 'approve', facts: { expiresAt: new Date(arrivedMs + this.config.ENTRY_DEADLINE_MS) } };
  }
}

function changeOf({ intent }: StoredRequest, { before: held, lots }: Approval): ApprovalView['change'] {
  if (!held || (intent.kind !== 'modify' && intent.kind !== 'levels')) return null;
  const { type, ...before } = held;
  const { sl = before.sl, tp = before.tp } = intent;
  const { price = before.price, stoplimit = before.stoplimit } = intent.kind === 'modify' ? intent : {};
  return {
    of: intent.kind === 'modify' ? 'order' : 'position',
    type,
    volume: lots,
    before,
    after: { price, stoplimit, sl, tp },
  };
}
