import { Inject, Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { CredentialRepository } from '../../access/credential-repository.js';
import { EnforcesRevocations } from '../../access/extension-points.js';
import { Revocations } from '../../access/revocations.js';
import { AccountRepository } from '../../accounts/account-repository.js';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { ExecutionService } from '../../execution/execution.service.js';
import { ListsApprovals } from '../../guard/approvals/approvals.service.js';
import type { WaitingInstruction } from '../../guard/approvals/approvals.dto.js';
import { APPROVAL_WANTED } from '../../orders/sending/intake.js';
import { Config, baseUrl } from '../../platform/config.js';
import { Database } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import { Events } from '../../platform/events.js';
import { newId } from '../../platform/ids.js';
import { Notices } from '../../platform/notices.js';
import type { Actor } from '../../platform/principal.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { mayTrade } from '../credential-owners.js';
import { fanOut } from '../fan-out.js';
import { INSTRUCTION_FINISHED } from '../instruction-events.js';
import { InstructionStore } from '../instruction-store.js';
import type { Proposal, StoredInstruction, Withdrawal } from '../instruction.entities.js';
import { describeWaiting } from './proposals.js';

const MAX_AWAITING = 20;
const IDLE_MS = 60_000;

/** Instructions that wait for a person. One answer covers all of an instruction's accounts. */
@Injectable()
export class InstructionApprovals {
  constructor(
    private readonly db: Database,
    private readonly store: InstructionStore,
    private readonly execution: ExecutionService,
    private readonly accounts: AccountRepository,
    private readonly credentials: CredentialRepository,
    private readonly revocations: Revocations,
    private readonly notices: Notices,
    private readonly audit: AuditService,
    private readonly events: Events,
    @Inject(Config) private readonly config: Config,
  ) {}

  urlOf({ id }: StoredInstruction): string {
    return `${baseUrl(this.config)}/app/approve/${id}`;
  }

  /** Stores it without deliveries, and tells the workspace's people. */
  async hold(made: StoredInstruction, proposals: Proposal[]): Promise<StoredInstruction> {
    const approveBy = new Date(Clock.nowMs() + this.config.APPROVAL_DEADLINE_MS);
    const stored: StoredInstruction = { ...made, stage: 'awaiting', proposals, approveBy };
    await this.db.transaction(async (manager) => {
      await this.refuseOneTooMany(stored, manager);
      await this.store.insert(stored, manager);
    });
    this.events.publish(APPROVAL_WANTED, null);
    const { id, workspaceId, accounts } = stored;
    await this.notices.tell({
      workspaceId,
      accountId: accounts.length === 1 ? (accounts[0] ?? null) : null,
      kind: 'approval_wanted',
      subject: id,
      message: `${describeWaiting(stored)}: ${this.urlOf(stored)}`,
      facts: { instruction: id },
    });
    return stored;
  }

  @ListsApprovals()
  async waiting(workspaces: readonly string[]): Promise<WaitingInstruction[]> {
    return (await this.store.awaiting(workspaces)).map((stored) => ({
      instruction: stored.id,
      accounts: stored.accounts,
      message: `${describeWaiting(stored)}.`,
      approval_url: this.urlOf(stored),
      created_at: stored.createdAt.toISOString(),
    }));
  }

  /** Only the first answer counts. */
  async answer(person: Actor, stored: StoredInstruction, verdict: 'approve' | 'decline'): Promise<void> {
    if (stored.stage !== 'awaiting' || (await this.withdrawLapsed([stored])) > 0) return;
    const nowMs = Clock.nowMs();
    // It counts as given now. Otherwise a close or a change of levels that came while it waited would be held against it.
    const terms = {
      firing: { id: newId('ins'), receivedMs: nowMs },
      enterByMs: nowMs + this.config.ENTRY_DEADLINE_MS,
      ...(!stored.triggerId && { unattendedFromMs: nowMs }),
    };
    const deliveries = verdict === 'approve' ? fanOut(stored, terms) : [];
    const isFirst = await this.db.transaction(async (manager) => {
      if (!(await this.store.endWait(stored.id, verdict === 'approve' ? 'submitted' : 'declined', manager)))
        return false;
      await this.execution.submit(deliveries, manager);
      return true;
    });
    if (!isFirst) return;
    if (verdict === 'approve') this.execution.wake(deliveries);
    else this.announceEnd(stored);
    const entry = { action: `instruction.${verdict}`, workspace: stored.workspaceId } as const;
    for (const subject of stored.accounts)
      await this.audit.record(person, { ...entry, subject, details: { instruction: stored.id } });
  }

  @Recurring({ name: 'Ending trades that nobody approved', everyMs: 1000, idleMs: IDLE_MS, wakeOn: [APPROVAL_WANTED] })
  async round(): Promise<'idle' | undefined> {
    const waiting = await this.store.awaiting();
    await this.withdrawLapsed(waiting);
    return waiting.length > 0 ? undefined : 'idle';
  }

  @EnforcesRevocations()
  async withdrawRevoked(): Promise<void> {
    await this.round();
  }

  /** Ends those that may no longer be approved, and returns how many they were. */
  private async withdrawLapsed(waiting: readonly StoredInstruction[]): Promise<number> {
    const holders = waiting.map((stored) => ({ id: stored.maker.id, workspace: stored.workspaceId, stored }));
    let count = 0;
    for (const { stored, grant } of await this.revocations.standings(holders)) {
      const shown = stored.proposals.filter(({ opened }) => opened);
      const found = await Promise.all(shown.map(({ account }) => this.accounts.find(account)));
      const lapses: [Withdrawal, boolean][] = [
        ['not_approved', (stored.approveBy?.getTime() ?? 0) <= Clock.nowMs()],
        ['credential_revoked', !grant || found.some((account) => account && !mayTrade(grant, account))],
        ['kill_switch_engaged', found.some((account, index) => account && account.killEpoch !== shown[index]?.epoch)],
      ];
      const [why] = lapses.find(([, holds]) => holds) ?? [];
      if (!why) continue;
      count++;
      if (await this.store.endWait(stored.id, why, this.db.manager)) this.announceEnd(stored);
    }
    return count;
  }

  private async refuseOneTooMany({ maker, workspaceId }: StoredInstruction, manager: EntityManager): Promise<void> {
    await this.credentials.lock(manager, maker);
    const waiting = await this.store.awaiting([workspaceId], manager);
    if (waiting.filter((other) => other.maker.id === maker.id).length < MAX_AWAITING) return;
    const message = `${MAX_AWAITING} trades of this credential wait for a person already. Nothing was stored.`;
    throw new ApiError('engine_busy', message);
  }

  private announceEnd({ id, triggerId }: StoredInstruction): void {
    this.events.publish(INSTRUCTION_FINISHED, { instruction: id, trigger: triggerId });
  }
}
