import { Injectable } from '@nestjs/common';
import { SelectsIdleAccounts } from '../../accounts/named-accounts.js';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import { batched } from '../../platform/database/batched.js';
import { grouped } from '../../platform/database/grouped.js';
import type { Table } from '../../platform/database/table.js';
import { Events, type Topic } from '../../platform/events.js';
import { firstIdAt, isId } from '../../platform/ids.js';
import { Notices } from '../../platform/notices.js';
import { sha256 } from '../../platform/secrets.js';
import { Timings } from '../../platform/timings.js';
import type { Order, Ticket } from '../../trading/records.js';
import {
  findHandOverObstacle,
  handOverCondition,
  handOverWithClearance,
  type HandOverObstacle,
  type RiskClearance,
} from './hand-over.js';
import { RECOVERED_KEY } from './recovered.js';
import { noticeAbout, unknownOutcome } from './request-notices.js';
import { BY_STAGE, KIND } from './request-sql.js';
import { StoredRequest } from './request.entity.js';
import { StageWriter } from './stage-writer.js';
import { StoredHere } from './stored-here.js';
import { STAGES, stateOf, SUCCEEDED, UNRESOLVED, type Stage } from './stages.js';
import { transition, type RequestStep } from './transition.js';

type RequestSummary = Pick<StoredRequest, 'id' | 'accountId' | 'stage' | 'exposure' | 'symbol' | 'notBefore'>;

/** A request has an outcome, or a new one. */
export const REQUEST_MOVED: Topic<{ id: string; account: string }> = { name: 'request_moved' };

/** A request on this account has left something to repair. */
export const REPAIR_DUE: Topic<{ account: string }> = { name: 'repair_due' };

/** A request has to be looked for in the broker's records. */
export const SETTLEMENT_DUE: Topic<null> = { name: 'settlement_due' };

/** Far more than the requests that can wait on one account. */
const MAX_ROWS = 5000;
const MAX_RECENT = 200;
const MAX_OF_A_SWEEP = 20_000;

const HAS_KEY_PREFIX = 'account_id = ? AND idempotency_key BETWEEN ? AND ?';
const keyRange = (account: string, prefix: string) => [account, prefix, `${prefix}~`];

const AT_BROKER: readonly Stage[] = ['sending', 'unknown', 'accepted'];

/** The record of trade requests. Every change of stage is a compare-and-set, since any job can run twice. */
@Injectable()
export class RequestStore {
  /**
   * The few columns of an account's unresolved requests that decide which is sent next, and whether another is
   * admitted.
   */
  readonly unresolvedBriefly = batched(
    (accounts) =>
      this.db.query<RequestSummary>(
        `SELECT id, account_id AS accountId, stage, exposure, CAST(symbol AS CHAR) AS symbol, not_before AS notBefore
         FROM trade_requests ${BY_STAGE} WHERE stage IN (?) AND account_id IN (?) LIMIT ?`,
        [UNRESOLVED, accounts, MAX_ROWS * accounts.length],
      ),
    ({ accountId }) => accountId,
  );

  private readonly byId = batched(
    (ids) => this.table.select('WHERE id IN (?)', [ids]),
    ({ id }) => id,
  );
  /** Batched, because every refused entry is looked up by its key, and in an overload most are refused. */
  private readonly byAccountAndKey = batched(
    (pairs) =>
      this.table.select(
        `WHERE ${pairs.map(() => '(account_id = ? AND idempotency_key = ?)').join(' OR ')}`,
        pairs.flatMap((pair) => JSON.parse(pair) as string[]),
      ),
    ({ accountId, idempotencyKey }) => JSON.stringify([accountId, idempotencyKey]),
  );

  /** The two halves have no row in common. A plain UNION would compare them in a temporary table on disk. */
  private readonly closesByAccount = batched(
    (accounts) =>
      this.table.select(
        `FORCE INDEX (trade_requests_one_close) WHERE account_id IN (?) AND claim IS NOT NULL
         UNION ALL SELECT * FROM trade_requests ${BY_STAGE}
         WHERE stage IN (?) AND account_id IN (?) AND claim IS NULL AND ${KIND} IN ('close', 'close_by') LIMIT ?`,
        [accounts, AT_BROKER, accounts, MAX_ROWS * accounts.length],
      ),
    ({ accountId }) => accountId,
  );

  private readonly table: Table<StoredRequest>;
  private readonly stages: StageWriter;
  private readonly storedHere = new StoredHere();
  private readonly insertInGroup = grouped(async (requests: readonly StoredRequest[]) => {
    await this.table.insert(...requests);
    return [...requests];
  });
  private tellWaiters: (request: StoredRequest) => void = () => undefined;

  constructor(
    private readonly db: Database,
    private readonly events: Events,
    private readonly timings: Timings,
    private readonly notices: Notices,
  ) {
    this.table = db.table(StoredRequest);
    this.stages = new StageWriter(db);
  }

  @SelectsIdleAccounts()
  idleCondition(): string {
    const stages = UNRESOLVED.map((stage) => `'${stage}'`).join(', ');
    return `NOT EXISTS (SELECT 1 FROM trade_requests ${BY_STAGE} WHERE stage IN (${stages}) AND account_id = accounts.id)`;
  }

  /** Throws a duplicate error if its key is known or its position is claimed. */
  async insert(request: StoredRequest): Promise<void> {
    this.noteStored(await this.insertInGroup(request));
  }

  /** Stores all or none. It throws as `insert` does. */
  async insertTogether(requests: readonly StoredRequest[]): Promise<void> {
    await this.table.insert(...requests);
    for (const request of requests) this.noteStored(request);
  }

  private noteStored(request: StoredRequest): void {
    if (request.stage === 'queued') this.storedHere.add(request);
    else this.events.publish(REQUEST_MOVED, { id: request.id, account: request.accountId });
  }

  /** The request that is probably the only one waiting on the account. It is given out once. */
  takeLikelyAlone(account: string): StoredRequest | undefined {
    return this.storedHere.takeOnlyNewOn(account);
  }

  async inFull({ id, accountId, stage }: RequestSummary): Promise<StoredRequest | undefined> {
    const stored = this.storedHere.take(accountId, id);
    return stage === 'queued' && stored ? stored : this.find(accountId, id);
  }

  /**
   * The request after the step; undefined if the step does not apply, or someone else moved the request first.
   * A hand-over has the guard's `clearance`, or holds only if the request is `alone` on its account, or neither.
   */
  async advance(
    request: StoredRequest,
    step: RequestStep,
    { clearance, alone }: { clearance?: RiskClearance; alone?: boolean } = {},
  ): Promise<StoredRequest | undefined> {
    const changes = transition(request, step, Clock.now());
    if (!changes) return undefined;
    const sql = step.event === 'hand_over' ? handOverCondition(request) : undefined;
    const written = clearance
      ? handOverWithClearance(this.db, request, changes, clearance)
      : this.stages.write(request, changes, { sql, alone });
    if (!(await written)) return undefined;
    if (alone) this.storedHere.take(request.accountId, request.id);

    const moved = { ...request, ...changes };
    this.measure(request, moved);
    if (moved.stage === 'unknown') this.notices.tellSoon(noticeAbout(moved, 'request_unknown', unknownOutcome(moved)));
    if (changes.followAt) this.events.publish(SETTLEMENT_DUE, null);
    if (changes.repairing) this.events.publish(REPAIR_DUE, { account: moved.accountId });
    if (moved.stage !== 'sending') {
      this.tellWaiters(moved);
      this.events.publish(REQUEST_MOVED, { id: moved.id, account: moved.accountId });
    }
    return moved;
  }

  private measure(before: StoredRequest, { stage, exposure, createdAt, handedAt, settledAt }: StoredRequest): void {
    if (stage === 'sending') return this.timings.request('waiting', exposure, createdAt);
    if (stage === 'queued') return;
    this.timings.outcome(stateOf(stage));
    if (before.stage === 'sending' && handedAt) this.timings.request('sending', exposure, handedAt);
    if (settledAt && !before.settledAt) this.timings.request('whole', exposure, createdAt);
  }

  /** Why a request could not be handed over. Undefined if another sender has it. */
  handOverObstacle(request: StoredRequest): Promise<HandOverObstacle | undefined> {
    return findHandOverObstacle(this.db, request);
  }

  /** `listener` gets each request whose stage this process changes, so that it need not read the row again. */
  onMovedHere(listener: (request: StoredRequest) => void): void {
    this.tellWaiters = listener;
  }

  /** Changes bookkeeping without changing the stage. */
  note(request: StoredRequest, changes: Partial<StoredRequest>): Promise<boolean> {
    return this.table.update(changes, 'id = ? AND stage = ?', [request.id, request.stage]);
  }

  async find(account: string, id: string): Promise<StoredRequest | undefined> {
    if (!isId('req', id)) return undefined;
    return (await this.byId(id)).find(({ accountId }) => accountId === account);
  }

  async findByKey(account: string, key: string): Promise<StoredRequest | undefined> {
    return (await this.byAccountAndKey(JSON.stringify([account, key])))[0];
  }

  /**
   * If a recovered request is stored under this key's hash, stores it under the key itself, unless another request has
   * the key.
   */
  async reuniteKey(account: string, key: string): Promise<void> {
    await this.db.query(
      'UPDATE IGNORE trade_requests SET idempotency_key = ? WHERE account_id = ? AND idempotency_key = ?',
      [key, account, RECOVERED_KEY + sha256(key)],
    );
  }

  /** The requests that a restore recovered from a host's journal, and whose keys have not been used again since. */
  recovered(
    account: string,
    { fingerprint, source }: Partial<Pick<StoredRequest, 'fingerprint' | 'source'>>,
  ): Promise<StoredRequest[]> {
    return this.table.select(
      `WHERE account_id = ? AND idempotency_key LIKE ?
       AND fingerprint = COALESCE(?, fingerprint) AND source = COALESCE(?, source) LIMIT ${MAX_ROWS}`,
      [account, `${RECOVERED_KEY}%`, fingerprint ?? null, source ?? null],
    );
  }

  async findByIds(ids: readonly string[]): Promise<StoredRequest[]> {
    return ids.length === 0 ? [] : this.table.select('WHERE id IN (?)', [ids]);
  }

  /** The requests whose keys begin with `prefix`, oldest first. */
  withKeyPrefix(account: string, prefix: string, stages: readonly Stage[] = STAGES): Promise<StoredRequest[]> {
    const rest = `WHERE ${HAS_KEY_PREFIX} AND stage IN (?) ORDER BY id LIMIT ${MAX_OF_A_SWEEP}`;
    return this.table.select(rest, [...keyRange(account, prefix), stages]);
  }

  /** For keys that end in the number of an attempt: the last `count` attempts, the latest first. */
  lastAttempts(account: string, prefix: string, count: number): Promise<StoredRequest[]> {
    const rest = `WHERE ${HAS_KEY_PREFIX} ORDER BY idempotency_key DESC LIMIT ?`;
    return this.table.select(rest, [...keyRange(account, prefix), count]);
  }

  /** A sweep's keys are `fg:<kind>:<id>:<target>:<attempt>`. This finds the last attempt on each target. */
  lastAttemptPerTarget(account: string, prefix: string): Promise<StoredRequest[]> {
    return this.table.select(
      `WHERE account_id = ? AND idempotency_key IN (SELECT latest FROM (
         SELECT MAX(idempotency_key) AS latest FROM trade_requests WHERE ${HAS_KEY_PREFIX}
         GROUP BY SUBSTRING_INDEX(idempotency_key, ':', 4)) per_target) LIMIT ${MAX_OF_A_SWEEP}`,
      [account, ...keyRange(account, prefix)],
    );
  }

  async findByKeys(account: string, keys: readonly string[]): Promise<StoredRequest[]> {
    const found = await Promise.all([...new Set(keys)].map((key) => this.findByKey(account, key)));
    return found.filter((request) => request !== undefined);
  }

  /** The latest cancels of an order, whoever made them, newest first. */
  cancelsOf(account: string, order: Ticket, since: Date): Promise<StoredRequest[]> {
    return this.table.select(
      `WHERE account_id = ? AND id >= ? AND ${KIND} = 'cancel' AND JSON_UNQUOTE(JSON_EXTRACT(intent, '$.order')) = ?
       ORDER BY id DESC LIMIT ${MAX_RECENT}`,
      [account, firstIdAt('req', since), order],
    );
  }

  /** The request that placed a pending order. There is none for one that was placed in MT5 itself. */
  async makerOf(account: string, { ticket, symbol }: Order): Promise<StoredRequest | undefined> {
    const rest = `WHERE account_id = ? AND symbol = ? AND order_ticket = ? AND ${KIND} = 'place' ORDER BY id DESC LIMIT 1`;
    return (await this.table.select(rest, [account, Buffer.from(symbol), ticket]))[0];
  }

  /** The requests that made these orders. A change or a cancel of a pending order has its ticket too, and is left out. */
  async sendersOf(account: string, orders: readonly Ticket[]): Promise<StoredRequest[]> {
    if (orders.length === 0) return [];
    return this.table.select(
      `FORCE INDEX (trade_requests_by_order) WHERE account_id = ? AND order_ticket IN (?)
       AND ${KIND} IN ('place', 'close', 'close_by') LIMIT ${MAX_ROWS}`,
      [account, orders],
    );
  }

  /** Whether any request may yet be found to have made an order. */
  async hasUnsettled(account: string): Promise<boolean> {
    const rest = `${BY_STAGE} WHERE stage IN (?) AND account_id = ? AND (stage <> 'presumed' OR follow_at IS NOT NULL) LIMIT 1`;
    return (await this.table.select(rest, [[...AT_BROKER, 'presumed'], account])).length > 0;
  }

  /** The latest that were to open something in the symbol, newest first. */
  latestEntries(account: string, symbol: string): Promise<StoredRequest[]> {
    const rest = `WHERE account_id = ? AND symbol = ? AND ${KIND} = 'place' ORDER BY id DESC LIMIT ${MAX_RECENT}`;
    return this.table.select(rest, [account, Buffer.from(symbol)]);
  }

  inStages(account: string, stages: readonly Stage[]): Promise<StoredRequest[]> {
    return this.table.select(`${BY_STAGE} WHERE stage IN (?) AND account_id = ? LIMIT ${MAX_ROWS}`, [stages, account]);
  }

  /** The closes that are unresolved, or that the positions do not show yet. */
  async outstandingCloses(account: string): Promise<StoredRequest[]> {
    return [...(await this.closesByAccount(account))];
  }

  /** Those that the broker may yet carry out, and those whose repair is not finished. */
  underWay(account: string): Promise<StoredRequest[]> {
    return this.table.select(
      `${BY_STAGE} WHERE stage IN (?) AND account_id = ?
       UNION SELECT * FROM trade_requests WHERE repairing = 1 AND account_id = ? LIMIT ${MAX_ROWS}`,
      [AT_BROKER, account, account],
    );
  }

  /** The latest that went through, newest first. The terminal's lists may not show them yet. */
  recentlyDone(account: string, withinMs: number): Promise<StoredRequest[]> {
    // Ids sort by creation time, and a request can settle up to `withinMs` after it was created.
    const since = firstIdAt('req', new Date(Clock.nowMs() - 2 * withinMs));
    const rest = `WHERE account_id = ? AND id >= ? AND stage IN (?) ORDER BY id DESC LIMIT ${MAX_RECENT}`;
    return this.table.select(rest, [account, since, SUCCEEDED]);
  }
}
