import { Inject, Injectable } from '@nestjs/common';
import { AccountRepository } from '../accounts/account-repository.js';
import type { Account } from '../accounts/account.entity.js';
import { Clock } from '../clock/clock.js';
import type { Delivery } from '../execution/deliveries/delivery.entity.js';
import { filledAfterAll } from '../execution/deliveries/opened.js';
import { ExecutionService } from '../execution/execution.service.js';
import { mayEnter, type Instruction } from '../execution/instructions/instruction.js';
import type { Owner } from '../execution/instructions/owner.js';
import { verdict } from '../execution/instructions/reasons.js';
import type { Signal } from '../execution/instructions/signal.js';
import { fingerprintOf } from '../orders/requests/fingerprint.js';
import { RequestStore } from '../orders/requests/request-store.js';
import { SUCCEEDED } from '../orders/requests/stages.js';
import type { Answer } from '../platform/api/answer.js';
import type { Call } from '../platform/api/endpoint.js';
import { Config } from '../platform/config.js';
import { Database, isDuplicate } from '../platform/database/database.js';
import { ApiError } from '../platform/errors.js';
import { newId } from '../platform/ids.js';
import type { Grant } from '../platform/principal.js';
import { sha256 } from '../platform/secrets.js';
import { InstructionApprovals } from './approval/instruction-approvals.js';
import { proposalsOf } from './approval/proposals.js';
import { DeliveryWaiter } from './delivery-waiter.js';
import { fanOut } from './fan-out.js';
import { InstructionStore } from './instruction-store.js';
import type { InstructionView } from './instruction.dto.js';
import type { Proposal, StoredInstruction } from './instruction.entities.js';
import { instructionAnswer, instructionView } from './instruction.views.js';
import { withSharedBudget } from './shared-budget.js';

const BUDGETED = verdict('limit_exceeded', 'A key or app that has a budget can only tighten a stop this way.');

/** What a credential wants done. Its right to trade the accounts has been checked. */
export interface Giving {
  maker: Owner;
  grant: Grant;
  /** All of the grant's workspace, and each once. */
  accounts: readonly Account[];
  /** Left out, no retry is recognised. */
  key?: string;
  /** As they were given. Their digest tells a retry from another call with the same key. */
  words: object;
  /** Called only for a new key, so that a retry is not refused for a time that has passed since. */
  instruction: (nowMs: number) => Instruction | Promise<Instruction>;
  /** An entry's deadline counts from this. */
  arrivedMs: number;
  note?: string;
  wholeAccount?: boolean;
  dry?: boolean;
  trigger?: string;
  signal?: Signal;
}

/** `replayed` if its key was known, so that nothing new was stored. */
export type GivenInstruction = StoredInstruction & { replayed?: true };

export function makerOf({ caller, via }: Pick<Call, 'caller' | 'via'>): Owner {
  return { kind: caller.kind, id: caller.id, source: via };
}

/** The way into execution for a key, an app or a person, and for their triggers. */
@Injectable()
export class InstructionsService {
  constructor(
    private readonly db: Database,
    private readonly store: InstructionStore,
    private readonly execution: ExecutionService,
    private readonly waiter: DeliveryWaiter,
    private readonly approvals: InstructionApprovals,
    private readonly requests: RequestStore,
    private readonly accounts: AccountRepository,
    @Inject(Config) private readonly config: Config,
  ) {}

  /** Once this returns it is in MySQL, and under way or waiting for a person. A known key gets its first instruction. */
  async give(giving: Giving): Promise<GivenInstruction> {
    const known = await this.replay(giving);
    if (known) return known;
    try {
      const made = await newInstruction(giving);
      const proposals = await this.proposalsFor(made, giving);
      return await (proposals ? this.approvals.hold(made, proposals) : this.submit(made, giving));
    } catch (error) {
      // Another call with this key may have been stored meanwhile, and its answer comes before any refusal.
      const first = (isDuplicate(error) || error instanceof ApiError) && (await this.replay(giving));
      if (first) return first;
      throw error;
    }
  }

  /** Waits until every account has its outcome, or until `untilMs`. */
  async answer(given: GivenInstruction, untilMs: number): Promise<Answer<InstructionView>> {
    const withTrace = given.instruction.action !== 'open';
    return instructionAnswer(await this.view(given, { untilMs, withTrace }), given.replayed ?? false);
  }

  find(id: string): Promise<StoredInstruction | undefined> {
    return this.store.find(id);
  }

  async view(stored: StoredInstruction, { untilMs = 0, withTrace = true } = {}): Promise<InstructionView> {
    const [deliveries, names] = await Promise.all([
      stored.stage === 'submitted' ? this.outcomeOf(stored, untilMs) : [],
      this.accounts.namesOf(stored.accounts),
    ]);
    const approvalUrl = this.approvals.urlOf(stored);
    return instructionView(stored, { deliveries, names, approvalUrl, withTrace });
  }

  private async replay(giving: Giving): Promise<GivenInstruction | undefined> {
    const { key, dry, accounts } = giving;
    if (key === undefined || dry) return undefined;
    const first = await this.store.findByKey(idsOf(accounts), sha256(key));
    if (!first) return undefined;
    if (first.fingerprint === digestOf(giving)) return { ...first, replayed: true };
    throw new ApiError(
      'key_reused',
      `This idempotency key belongs to a call with other words or accounts, ${first.id}. ` +
        'Nothing was sent. Use a new key for a new trade.',
    );
  }

  /**
   * Undefined unless a person has to approve it. Its lots are known only to a dry run, which therefore comes first. If
   * other entries use up the room meanwhile, the budget refuses this one when it is stored.
   */
  private async proposalsFor(made: StoredInstruction, giving: Giving): Promise<Proposal[] | undefined> {
    if (made.dry || !mayEnter(made.instruction) || giving.grant.budget?.approval_above_lots === undefined)
      return undefined;
    const dryRun = await this.submit({ ...made, id: newId('ins'), dry: true, keyHash: null, triggerId: null }, giving);
    // Half of the entry's time is left for sending it.
    const deliveries = await this.outcomeOf(dryRun, giving.arrivedMs + this.config.ENTRY_DEADLINE_MS / 2);
    const isNeeded = deliveries.some(({ progress }) => progress.needsApproval);
    return isNeeded ? proposalsOf(giving.accounts, deliveries) : undefined;
  }

  private async outcomeOf({ id, dry }: StoredInstruction, untilMs: number): Promise<Delivery[]> {
    const deliveries = await this.waiter.outcome(id, untilMs);
    return dry ? withSharedBudget(deliveries) : this.corrected(deliveries);
  }

  /** An entry that was presumed lost can show up in the broker's records after its delivery has ended. */
  private async corrected(deliveries: readonly Delivery[]): Promise<Delivery[]> {
    const lost = deliveries.filter(
      ({ state, reason, progress }) => state === 'failed' && reason === 'not_executed' && progress.opened,
    );
    const requests = await this.requests.findByIds(lost.flatMap(({ progress }) => progress.requests));
    return deliveries.map((delivery) => {
      const filled = requests.find(
        ({ accountId, stage }) => accountId === delivery.accountId && SUCCEEDED.includes(stage),
      );
      return filled ? filledAfterAll(delivery, filled) : delivery;
    });
  }

  private async submit(stored: StoredInstruction, giving: Giving): Promise<StoredInstruction> {
    const { arrivedMs, wholeAccount, grant, signal } = giving;
    const deliveries = fanOut(stored, {
      firing: { id: stored.id, receivedMs: arrivedMs },
      signal,
      enterByMs: arrivedMs + this.config.ENTRY_DEADLINE_MS,
      // A trigger tells of its own outcome.
      ...(!stored.triggerId && { unattendedFromMs: arrivedMs + this.config.ANSWER_WAIT_MS }),
      ...(wholeAccount && { wholeAccount }),
      ...(grant.budget && { tightensOnly: BUDGETED }),
    });
    await this.db.transaction(async (manager) => {
      await this.store.insert(stored, manager);
      await this.execution.submit(deliveries, manager);
    });
    this.execution.wake(deliveries);
    return stored;
  }
}

const idsOf = (accounts: readonly Account[]) => accounts.map(({ id }) => id);

function digestOf({ words, accounts }: Giving): string {
  return fingerprintOf('instruction', { ...words, accounts: idsOf(accounts).toSorted() });
}

async function newInstruction(giving: Giving): Promise<StoredInstruction> {
  const { maker, grant, words, key, dry = false } = giving;
  const instruction = await giving.instruction(Clock.nowMs());
  const id = newId('ins');
  return {
    id,
    workspaceId: grant.workspace,
    maker,
    triggerId: giving.trigger ?? null,
    accounts: idsOf(giving.accounts),
    words,
    fingerprint: digestOf(giving),
    // Without a key of its own it is known by its id, so that it cannot be approved again after a restore.
    keyHash: dry ? null : sha256(key ?? id),
    instruction,
    note: giving.note ?? null,
    dry,
    stage: 'submitted',
    proposals: [],
    approveBy: null,
    createdAt: Clock.now(),
    endedAt: null,
  };
}
