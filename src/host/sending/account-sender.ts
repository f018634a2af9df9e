import type { Logger } from 'pino';
import { TerminalFailure } from '../../protocol/failure.js';
import type { InquiryAnswer, SendFrame, SendOutcome } from '../../protocol/send.js';
import type { Journal } from '../journal/journal.js';
import { refused, refusalIfStale } from './attempt.js';
import { TerminalSendQueue } from './send-queue.js';
import type { TerminalRun } from './terminal-run.js';

/** What all accounts share while the host runs. */
export interface SendContext {
  journal: Journal;
  boot: string;
  log: Logger;
}

const isEntry = (frame: SendFrame) => frame.exposure === 'entry';
const always = () => true;
const unwritable = () =>
  new TerminalFailure('terminal_error', 'The terminal host cannot write its journal. Check its disk.');

/**
 * Gives each of an account's requests exactly one outcome, however often and by whomever it is asked for.
 *
 * From the moment `send` returns, an id is either open here or in the journal. `send` and `inquire` both decide before
 * their first await, so one of them is first and the other sees what it did.
 */
export class AccountSender {
  private readonly openRequests = new Map<string, Promise<SendOutcome>>();
  private readonly openKeys = new Map<string, Promise<SendOutcome>>();
  private readonly journal: Journal;
  private readonly boot: string;
  private readonly queue: TerminalSendQueue;

  constructor(
    private readonly account: string,
    currentRun: () => TerminalRun | undefined,
    { journal, boot, log }: SendContext,
  ) {
    this.journal = journal;
    this.boot = boot;
    this.queue = new TerminalSendQueue(currentRun, journal, log);
  }

  get isBusy(): boolean {
    return this.openRequests.size > 0;
  }

  async send(frame: SendFrame): Promise<SendOutcome> {
    const known = this.lookUp(frame.request);
    if (known && known !== 'barred') return known;

    const sameKey = this.lookUpKey(frame.keyHash);
    // Not recorded as refused: the id may have been sent before a journal was lost, and a refusal would say it never
    // was.
    if (known === 'barred') return sameKey ?? refused('withdrawn');
    if (sameKey) return this.keepOpen(frame.request, null, this.repeat(frame, sameKey));
    return this.keepOpen(frame.request, frame.keyHash, this.admit(frame));
  }

  async inquire(request: string): Promise<InquiryAnswer> {
    const known = this.lookUp(request);
    if (known && known !== 'barred') return known;
    if (!known) this.journal.bar(this.account, request);
    await this.makeDurable();
    return { kind: 'never_seen', boot: this.boot };
  }

  abandon(request: string): void {
    this.queue.abandon(request);
  }

  async fence(epoch: number, graceMs: number): Promise<void> {
    this.raiseEpoch(epoch);
    await Promise.all([this.makeDurable(), this.queue.letFinish(graceMs, isEntry)]);
  }

  async lift(epoch: number): Promise<void> {
    this.raiseEpoch(epoch);
    this.journal.noteLifted(this.account, epoch);
    await this.makeDurable();
  }

  /** Waits for the disk, because a key that came back after a crash would answer a new trade with an old fill. */
  async forget(requests: string[]): Promise<void> {
    // On a full disk the journal's reserve is kept for exits. The gateway asks again later.
    if (this.journal.trouble) throw unwritable();
    const settled = requests.filter((request) => !this.openRequests.has(request));
    this.journal.forget(this.account, settled);
    await this.makeDurable();
  }

  /** Refuses the requests that have not been sent, and waits for the one that has. */
  async drain(graceMs: number): Promise<void> {
    this.queue.withdraw('account_not_connected', always);
    await this.queue.letFinish(graceMs, always);
  }

  private lookUp(request: string) {
    return this.openRequests.get(request) ?? this.journal.lookUp(this.account, request);
  }

  private lookUpKey(keyHash: string | null) {
    if (keyHash === null) return undefined;
    return this.openKeys.get(keyHash) ?? this.journal.lookUpKey(this.account, keyHash);
  }

  private async keepOpen(request: string, keyHash: string | null, outcome: Promise<SendOutcome>): Promise<SendOutcome> {
    this.openRequests.set(request, outcome);
    if (keyHash !== null) this.openKeys.set(keyHash, outcome);
    try {
      return await outcome;
    } finally {
      this.openRequests.delete(request);
      if (keyHash !== null) this.openKeys.delete(keyHash);
    }
  }

  private async admit(frame: SendFrame): Promise<SendOutcome> {
    const outcome = await this.decide(frame);
    if (outcome.kind === 'refused') {
      this.journal.record(frame, outcome);
      await this.syncIfWritable();
    }
    return outcome;
  }

  private decide(frame: SendFrame): SendOutcome | Promise<SendOutcome> {
    if (frame.journal !== this.journal.id || frame.boot !== this.boot) return refused('host_restarted');
    this.raiseEpoch(frame.epoch);
    // A gateway hands an entry over only while the switch is off.
    if (isEntry(frame)) this.journal.noteLifted(this.account, frame.epoch);
    const stale = refusalIfStale(frame, this.journal.epoch(this.account));
    return stale ? refused(stale) : this.queue.submit(frame);
  }

  /** Answers a new id that has a known key. It is recorded too, so that an inquiry never calls it unsent. */
  private async repeat(frame: SendFrame, first: SendOutcome | Promise<SendOutcome>): Promise<SendOutcome> {
    const outcome = await first;
    this.journal.recordRepeat(frame, outcome);
    await this.syncIfWritable();
    return outcome;
  }

  private raiseEpoch(epoch: number): void {
    if (epoch <= this.journal.epoch(this.account)) return;
    this.journal.raiseEpoch(this.account, epoch);
    this.queue.withdraw('kill_switch_engaged', (frame) => isEntry(frame) && frame.epoch < epoch);
  }

  /**
   * A failed sync is harmless here: this process remembers the outcome, and after a restart the old boot id is refused.
   */
  private syncIfWritable(): Promise<void> {
    return this.journal.sync().catch(() => undefined);
  }

  private makeDurable(): Promise<void> {
    return this.journal.sync().catch(() => {
      throw unwritable();
    });
  }
}
