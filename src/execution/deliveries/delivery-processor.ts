import { isDeepStrictEqual } from 'node:util';
import { Inject, Injectable } from '@nestjs/common';
import { AccountsService } from '../../accounts/accounts.service.js';
import { Clock } from '../../clock/clock.js';
import { Background } from '../../platform/background.js';
import { Log } from '../../platform/log.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { BookStore } from '../lanes/lane-store.js';
import type { StoredBook } from '../lanes/stored-lanes.entity.js';
import { verdict } from '../planning/reasons.js';
import { withoutCallToRetry } from '../planning/setback.js';
import { TRADED_BEFORE } from './after-restore.js';
import { DeliveryNotices } from './delivery-notices.js';
import { DeliveryStore } from './delivery-store.js';
import type { Delivery, Work } from './delivery.entity.js';
import { EntryPart } from './entry-phase.js';
import { ExitPart } from './exit-phase.js';
import { KillPart } from './kill-phase.js';
import { nextInLine, type Place } from './line.js';
import { ModifyPart } from './modify-phase.js';
import type { Part } from './phase-handler.js';
import { ProtectPart } from './protect-phase.js';
import { StepTaker } from './step-submitter.js';
import { Turn } from './delivery-run.js';

/** A long line is read again this often, so that an exit that has joined it is seen. */
const LINE_KEPT_MS = 200;
/** A turn that is due this soon is waited for. A later one is left to the patrol. */
const LINGER_MS = 300;

const FAULT = verdict(
  'internal_error',
  "Fillgate met an error of its own. The gateway's log has it, under the delivery's id.",
);

/** Runs deliveries, turn by turn. Two couriers on one account are safe: only one of them can store a turn. */
@Injectable()
export class DeliveryProcessor {
  private readonly parts: Record<Work, Part>;

  constructor(
    private readonly store: DeliveryStore,
    private readonly books: BookStore,
    private readonly accounts: AccountsService,
    private readonly steps: StepTaker,
    private readonly notices: DeliveryNotices,
    private readonly background: Background,
    @Inject(Log) private readonly log: Log,
    exit: ExitPart,
    entry: EntryPart,
    protect: ProtectPart,
    modify: ModifyPart,
    kill: KillPart,
  ) {
    this.parts = { exit, entry, protect, modify, kill };
  }

  /** Ends when no delivery of the account can move. */
  async drain(account: string): Promise<void> {
    while (this.background.isWorking) {
      const line = await this.store.lineOf(account);
      if (await this.workThrough(account, line)) {
        // Whatever arrived meanwhile has brought its own wake-up.
        if (line.every(({ dueAt }) => dueAt === null)) return;
        continue;
      }
      const waitsMs = line.map(({ dueAt }) => (dueAt?.getTime() ?? 0) - Clock.nowMs()).filter((ms) => ms > 0);
      const soonestMs = Math.min(...waitsMs);
      if (soonestMs > LINGER_MS) return;
      await Clock.sleep(Math.min(soonestMs, 50));
    }
  }

  /** For a delivery that waits in no line. */
  async runAlone(id: string): Promise<void> {
    const delivery = await this.store.find(id);
    if (delivery?.dueAt) await this.turn(delivery.accountId, delivery, false);
  }

  /** Whether any delivery had a turn. `line` is kept up to date. */
  private async workThrough(account: string, line: Place[]): Promise<boolean> {
    const untilMs = Clock.nowMs() + LINE_KEPT_MS;
    let last: Delivery | undefined;
    do {
      const next = nextInLine(line, Clock.nowMs());
      if (!next) break;
      last = await this.turn(account, last?.id === next.place.id ? last : next.place.id, next.held);
      // Another courier is at work, and this one's view is out of date.
      if (!last) return true;
      Object.assign(next.place, { phase: last.phase, holds: last.holds, dueAt: last.dueAt });
    } while (Clock.nowMs() < untilMs && this.background.isWorking);
    return last !== undefined;
  }

  /** The delivery as it is now stored; undefined if someone else changed it or its lanes first. */
  private async turn(accountId: string, known: Delivery | string, held: boolean): Promise<Delivery | undefined> {
    const [delivery, account, found] = await Promise.all([
      typeof known === 'string' ? this.store.find(known) : known,
      this.accounts.find(accountId),
      this.books.find(accountId),
    ]);
    if (!delivery?.dueAt) return delivery;
    if (!account) {
      await this.notices.tellOfRemoval(delivery);
      const removed = verdict('account_removed', 'The account has been removed.');
      return this.save({ ...delivery, ...removed, state: 'failed', dueAt: null, finishedAt: Clock.now() });
    }

    const read = found ?? (await this.books.make(account));
    const begin = () => new Turn(delivery, account, this.accounts.terminalOf(account), read.book, held);
    try {
      return await this.record(await this.play(begin()), read);
    } catch (err) {
      if (delivery.reason !== FAULT.reason) this.log.error({ err, delivery: delivery.id }, 'A delivery met an error');
      // Nothing of the turn is kept. Whatever it submitted, the next one finds under the same keys.
      return this.record(stepAside(begin()), read);
    }
  }

  private async record(turn: Turn, read: StoredBook): Promise<Delivery | undefined> {
    await this.notices.tellAbout(turn);
    const changed = !turn.job.dry && turn.book !== read.book && !isDeepStrictEqual(turn.book, read.book);
    return this.save(turn.delivery, changed ? { read, book: turn.book } : undefined);
  }

  private async play(turn: Turn): Promise<Turn> {
    if (await this.steps.tradedBefore(turn)) return turn.finish(TRADED_BEFORE);
    const { ended, inFlight } = await this.steps.take(turn);
    for (const request of ended) this.parts[turn.phase].absorb(turn, request);
    if (inFlight && !turn.over) turn.wait(undefined);
    try {
      while (!turn.over) await this.parts[turn.phase].advance(turn);
    } catch (error) {
      if (!(error instanceof TerminalFailure)) throw error;
      const why = verdict(
        error.code === 'no_price' ? 'no_price' : 'account_not_connected',
        withoutCallToRetry(error.message),
      );
      // A terminal that is away holds up every entry alike, and they keep their order.
      turn.waitForTerminal(why, turn.phase === 'entry' && error.code !== 'no_price' ? 'account' : 'lane');
    }
    return turn;
  }

  private async save(delivery: Delivery, lanes?: Parameters<DeliveryStore['save']>[1]): Promise<Delivery | undefined> {
    return (await this.store.save(delivery, lanes)) ? { ...delivery, version: delivery.version + 1 } : undefined;
  }
}

/** A delivery that throws on every turn must not block the line. It is tried again, an entry only while in time. */
function stepAside(turn: Turn): Turn {
  const { phase, progress, job } = turn;
  if (phase === 'entry' && progress.steps.length === 0 && Clock.nowMs() > job.enterByMs) return turn.finish(FAULT);
  return turn.wait(FAULT, phase === 'kill' ? 'account' : 'lane');
}
