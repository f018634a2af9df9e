import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { Clock, type Timer } from '../../clock/clock.js';
import type { SendFrame, SendOutcome, SentRequest } from '../../protocol/send.js';
import type { Exposure } from '../../trading/exposure.js';
import { createDurably, PRIVATE_FOLDER, syncFolder } from './durable-file.js';
import type { IndexedRequest, JournalIndex } from './journal-index.js';
import { LogFile } from './log-file.js';
import { decodeRecord, encodeRecord, JOURNAL_VERSION, type JournalRecord, type RequestRecord } from './records.js';
import { replay, type Replay } from './replay.js';
import { Reserve } from './reserve.js';
import { describeFailure, type DiskTrouble } from './trouble.js';

const HOUR_MS = 3_600_000;
/** For requests that no gateway comes back to forget. Far longer than any gateway keeps a key. */
const RETENTION_MS = 90 * 24 * HOUR_MS;
const DISK_CHECK_MS = 1000;
const MIN_DEAD_BYTES = 1024 * 1024;
const PAGE_SIZE = 1000;

type RequestName = Pick<SendFrame, 'account' | 'request' | 'keyHash' | 'fingerprint'>;

/**
 * The host's record of the requests that it has sent, refused or barred. An id is barred when a gateway asks about it
 * before it has arrived: the answer "never seen" must stay true.
 *
 * A change takes effect and is written at once, with no await, so a check and the record that follows it are atomic.
 * It never throws. Before sending or answering on the basis of a change, await `sync`, which throws if the disk fails.
 */
export class Journal {
  readonly id: string;
  /** Set while the file cannot be written. */
  trouble: DiskTrouble | undefined;
  onTroubleChange: (() => void) | undefined;
  private readonly index: JournalIndex;
  private readonly file: LogFile;
  private readonly upkeep: Timer;
  private readonly diskWatch: Timer;
  private compaction: Promise<void> | undefined;

  static async open(dir: string, log: Logger): Promise<Journal> {
    const path = join(dir, 'journal.log');
    const reservePath = join(dir, 'reserve');
    if (!existsSync(path)) {
      mkdirSync(dir, { recursive: true, mode: PRIVATE_FOLDER });
      // A leftover reserve would hold the last lines of a journal that no longer exists.
      rmSync(reservePath, { force: true });
      syncFolder(dir);
      syncFolder(dirname(dir));
      createDurably(path, encodeRecord({ type: 'journal', version: JOURNAL_VERSION, id: randomUUID() }));
    }
    const overflow = Reserve.read(reservePath);
    const replayed = await replay(path, overflow);
    if (replayed.torn) log.warn("Dropped the journal's last line, which a crash left unfinished");

    const journal = new Journal(path, replayed, overflow?.lines ?? [], new Reserve(reservePath), log);
    journal.file.takeOverReserve();
    await journal.checkDisk();
    journal.expire();
    if (!journal.trouble && journal.deadBytes > 0) await journal.compact();
    return journal;
  }

  private constructor(
    path: string,
    replayed: Replay,
    overflow: readonly Buffer[],
    private readonly reserve: Reserve,
    private readonly log: Logger,
  ) {
    this.id = replayed.id;
    this.index = replayed.index;
    this.file = new LogFile(path, replayed.sizeBytes, overflow, reserve, () => this.noteTrouble());
    this.diskWatch = Clock.every(DISK_CHECK_MS, () => void this.checkDisk());
    this.upkeep = Clock.every(HOUR_MS, () => {
      this.expire();
      this.compactIfMostlyDead();
    });
  }

  /** Whether a send of this kind can be recorded now. The reserve is kept for those that add no risk. */
  admits(exposure: Exposure): boolean {
    const { failure } = this.file;
    return !failure || (failure.reserved && exposure !== 'entry');
  }

  /** The outcome on record, or `barred`; undefined for an id that the journal does not know. */
  lookUp(account: string, request: string): SendOutcome | 'barred' | undefined {
    const entry = this.index.entry(account, request);
    if (!entry) return undefined;
    if (entry.unsent === 'barred') return 'barred';
    return entry.unsent ? { kind: 'refused', reason: entry.unsent } : this.read(entry).outcome;
  }

  /** The outcome of the send that used this key. */
  lookUpKey(account: string, keyHash: string): SendOutcome | undefined {
    const holder = this.holderOf(account, keyHash);
    return holder && this.read(holder).outcome;
  }

  epoch(account: string): number {
    return this.index.epoch(account);
  }

  /** Whether the account's kill switch was engaged when a gateway last said. */
  isEngaged(account: string): boolean {
    return this.index.isEngaged(account);
  }

  accountIds(): string[] {
    return this.index.accountIds();
  }

  /** The next page of the requests that were sent, in the order of their ids. */
  sentAfter(account: string, after: string): SentRequest[] {
    return this.index
      .sentAfter(account, after)
      .slice(0, PAGE_SIZE)
      .flatMap(([request, entry]) => {
        const { keyHash, fingerprint, atMs, outcome } = this.read(entry);
        return outcome.kind === 'refused' ? [] : { request, keyHash, fingerprint, atMs, outcome };
      });
  }

  record({ account, request, keyHash, fingerprint }: RequestName, outcome: SendOutcome): void {
    const held = outcome.kind === 'refused' ? null : keyHash;
    const record = {
      type: 'request',
      account,
      request,
      keyHash: held,
      fingerprint,
      atMs: Clock.nowMs(),
      outcome,
    } as const;
    // Refusals must not use up the reserve. Memory is enough, since after a restart their old boot id is refused
    // anyway.
    const inMemory = this.trouble && outcome.kind === 'refused' && !this.index.entry(account, request);
    if (inMemory) this.index.apply(record, { offset: 0, bytes: 0 });
    else this.append(record);
  }

  /**
   * Records the outcome of an earlier request with the same key, and passes the key on. The gateway has lost the
   * earlier id and will only ever forget this one, which must free the key.
   */
  recordRepeat(name: RequestName, outcome: SendOutcome): void {
    const holder = name.keyHash === null ? undefined : this.holderOf(name.account, name.keyHash);
    const earlier = holder && outcome.kind !== 'refused' ? this.read(holder) : undefined;
    this.record(name, outcome);
    if (earlier) this.append({ ...earlier, keyHash: null });
  }

  bar(account: string, request: string): void {
    this.append({ type: 'bar', account, request, atMs: Clock.nowMs() });
  }

  /** The epoch counts how often the kill switch was engaged. An entry with a lower one is refused. */
  raiseEpoch(account: string, epoch: number): void {
    if (epoch > this.epoch(account)) this.append({ type: 'epoch', account, epoch });
  }

  noteLifted(account: string, epoch: number): void {
    if (epoch === this.epoch(account) && this.isEngaged(account))
      this.append({ type: 'epoch', account, epoch, lifted: true });
  }

  forget(account: string, requests: string[]): void {
    const known = requests.filter((request) => this.index.entry(account, request));
    if (known.length === 0) return;
    this.append({ type: 'forget', account, requests: known });
    this.compactIfMostlyDead();
  }

  /** Resolves once every change so far survives a power cut. */
  sync(): Promise<void> {
    return this.file.sync();
  }

  async close(): Promise<void> {
    this.upkeep.cancel();
    this.diskWatch.cancel();
    await this.compaction;
    await this.file.close();
  }

  private append(record: JournalRecord): void {
    this.index.apply(record, this.file.append(encodeRecord(record)));
  }

  private async checkDisk(): Promise<void> {
    await this.file.recover();
    if (this.trouble) return;
    try {
      this.reserve.fill();
    } catch (err) {
      this.log.debug({ err }, "The journal's reserve could not be made whole, and will be tried again");
    }
  }

  private noteTrouble(): void {
    const { failure } = this.file;
    const trouble = failure && describeFailure(failure);
    if (isDeepStrictEqual(trouble, this.trouble)) return;
    this.trouble = trouble;
    if (trouble) this.log.error({ err: failure.error }, `${trouble.problem} ${trouble.fix}`);
    else this.log.info('The journal can be written again');
    // Waits a full interval before the next check, so that gateways see even the shortest failure.
    this.diskWatch.restart();
    this.onTroubleChange?.();
  }

  private holderOf(account: string, keyHash: string): IndexedRequest | undefined {
    const request = this.index.holderOf(account, keyHash);
    return request === undefined ? undefined : this.index.entry(account, request);
  }

  private read(entry: IndexedRequest): RequestRecord {
    const record = decodeRecord(this.file.read(entry.span));
    if (record?.type !== 'request') throw new Error('A record in the journal has changed since it was written.');
    return record;
  }

  private get deadBytes(): number {
    return this.file.sizeBytes - this.index.liveBytes;
  }

  private expire(): void {
    this.index.dropOlderThan(Clock.nowMs() - RETENTION_MS);
  }

  private compactIfMostlyDead(): void {
    // A send writes two records and only the second counts, so half of any journal is dead. Hence the factor of two.
    if (!this.trouble && this.deadBytes > Math.max(MIN_DEAD_BYTES, 2 * this.index.liveBytes)) void this.compact();
  }

  private compact(): Promise<void> {
    this.compaction ??= this.file
      .compact(this.index.liveSpans().filter(({ bytes }) => bytes > 0))
      .catch((err: unknown) => {
        this.log.warn({ err }, 'Could not compact the journal');
      })
      .finally(() => (this.compaction = undefined));
    return this.compaction;
  }
}
