import { Inject, Injectable } from '@nestjs/common';
import { Revocations } from '../access/revocations.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { Clock } from '../clock/clock.js';
import type { Instruction } from '../execution/instructions/instruction.js';
import { Config } from '../platform/config.js';
import { hasElapsed } from '../platform/elapsed.js';
import { ApiError } from '../platform/errors.js';
import { Events } from '../platform/events.js';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import { Log } from '../platform/log.js';
import { Notices } from '../platform/notices.js';
import { sha256 } from '../platform/secrets.js';
import { mayTrade } from '../trades/credential-owners.js';
import { INSTRUCTION_FINISHED } from '../trades/instruction-events.js';
import { InstructionStore } from '../trades/instruction-store.js';
import { InstructionsService } from '../trades/instructions.service.js';
import { signalOfTrigger } from './firing.js';
import { isUnderWay, noticeOf, outcomeOf, refusedOutcome } from './outcome.js';
import { TriggerStore } from './trigger-store.js';
import type { Trigger } from './trigger.entity.js';
import { isProtective } from './words.js';

const RETRY_MS = 2000;
/** An instruction's end is announced. These looks are for when that is lost, and grow further apart with its age. */
const LOOK_AGAIN_MS = { least: 2000, most: 600_000 };
/** An instruction that takes longer is told of before it ends too. */
const SLOW_MS = 10_000;
/** An entry that was presumed lost can still show up in the broker's records, and is looked for this long. */
const LATE_FILL_MS = 86_400_000;

/** No caller can give a key that starts with `fg:`. */
const keyOf = ({ id }: Trigger) => `fg:trigger:${id}`;

/**
 * Does what a trigger owes once it has stopped waiting: gives its instruction, follows that to its end, and tells of it.
 * Each step is safe to repeat, and `dueAt` stays set until the last one, so a crash loses none.
 */
@Injectable()
export class TriggerFinisher {
  constructor(
    private readonly store: TriggerStore,
    private readonly accounts: AccountsService,
    private readonly revocations: Revocations,
    private readonly instructions: InstructionsService,
    private readonly instructionStore: InstructionStore,
    private readonly notices: Notices,
    private readonly keyedTasks: KeyedTasks,
    events: Events,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {
    events.on(INSTRUCTION_FINISHED, ({ trigger: id }) => {
      if (id === null) return;
      void keyedTasks.run(`Telling of the trigger ${id}`, async () => {
        const trigger = await store.find(id);
        if (trigger?.dueAt) await this.finish(trigger);
      });
    });
  }

  /** Nobody waits for it, so one account's slow terminal delays no other's triggers. */
  finishOn(account: string): void {
    void this.keyedTasks.run(`Finishing the triggers of ${account}`, async () => {
      for (const trigger of await this.store.owing(account)) {
        await this.finish(trigger).catch((err: unknown) => {
          this.log.warn({ err, trigger: trigger.id }, 'A trigger could not be finished, and will be tried again');
          return this.store.advance(trigger, { dueAt: new Date(Clock.nowMs() + RETRY_MS) });
        });
      }
    });
  }

  private async finish(before: Trigger): Promise<void> {
    const fired = before.state === 'firing' ? await this.act(before) : {};
    const trigger = Object.assign({}, before, fired);
    const stored = trigger.instructionId === null ? undefined : await this.instructions.find(trigger.instructionId);
    const outcome = stored ? outcomeOf(await this.instructions.view(stored, { withTrace: false })) : trigger.outcome;
    const ageMs = Clock.nowMs() - (trigger.endedAt?.getTime() ?? 0);
    const mayShowUp = outcome?.reason === 'not_executed' && ageMs < LATE_FILL_MS;
    const goesOn = stored !== undefined && (isUnderWay(outcome) || mayShowUp);

    const notice = noticeOf(Object.assign(trigger, { outcome }));
    if (notice && (!isUnderWay(outcome) || ageMs >= SLOW_MS)) await this.notices.tell(notice);
    const pauseMs = Math.min(Math.max(LOOK_AGAIN_MS.least, ageMs / 2), LOOK_AGAIN_MS.most);
    const changes = { ...fired, outcome, dueAt: goesOn ? new Date(Clock.nowMs() + pauseMs) : null };
    // Another run may have stored that it is under way, since this one read it.
    if (!(await this.store.advance(before, changes)) && !goesOn && stored) await this.store.advance(trigger, changes);
  }

  private async act(trigger: Trigger): Promise<Partial<Trigger>> {
    if (!trigger.instruction) return { state: 'fired' };
    const given = await this.give(trigger, trigger.instruction);
    if (given.instructionId) return given;
    // A run that crashed may have given it, while it was still in time and its maker still had the right.
    const earlier = await this.instructionStore.findByKey([trigger.accountId], sha256(keyOf(trigger)));
    return earlier ? { state: 'fired', instructionId: earlier.id } : given;
  }

  private async give(trigger: Trigger, instruction: Instruction): Promise<Partial<Trigger>> {
    const { id, accountId, workspaceId, makerKind, makerId, words, action, metAt } = trigger;
    const [account, [standing]] = await Promise.all([
      this.accounts.find(accountId),
      this.revocations.standings([{ id: makerId, workspace: workspaceId }]),
    ]);
    const grant = standing?.grant;
    if (!account || !grant || !mayTrade(grant, account)) return { state: 'cancelled', reason: 'credential_ended' };
    if (action === 'open' && hasElapsed(metAt ?? 0, this.config.ENTRY_DEADLINE_MS)) return { state: 'missed' };
    try {
      const given = await this.instructions.give({
        maker: { kind: makerKind, id: makerId, source: 'trigger' },
        grant,
        accounts: [account],
        key: keyOf(trigger),
        words: { ...words.then, ...('symbol' in instruction && { symbol: instruction.symbol }) },
        instruction: () => instruction,
        // A late exit is about what is open now.
        arrivedMs: action === 'open' && metAt ? metAt.getTime() : Clock.nowMs(),
        note: words.note,
        wholeAccount: isProtective(action) && instruction.tag === undefined,
        trigger: id,
        signal: signalOfTrigger(trigger),
      });
      return { state: 'fired', instructionId: given.id };
    } catch (error) {
      if (!(error instanceof ApiError) || error.status >= 500) throw error;
      return { state: 'fired', outcome: refusedOutcome(error) };
    }
  }
}
