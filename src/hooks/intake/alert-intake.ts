import { Inject, Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { ExecutionService } from '../../execution/execution.service.js';
import { onlyEnters } from '../../execution/instructions/instruction.js';
import { Config } from '../../platform/config.js';
import { Database } from '../../platform/database/database.js';
import type { Table } from '../../platform/database/table.js';
import { ApiError } from '../../platform/errors.js';
import { Events } from '../../platform/events.js';
import { Log } from '../../platform/log.js';
import { sha256 } from '../../platform/secrets.js';
import { Timings } from '../../platform/timings.js';
import { ALERT_STORED } from '../log/alert-events.js';
import { alertHead } from '../log/alerts.dto.js';
import { readMessage } from '../messages/read-message.js';
import { Hook } from '../setup/hook.entity.js';
import { AlertRecorder } from './alert-recorder.js';
import type { RecordedAlert } from './alert-rules.js';
import type { IncomingAlert } from './arrival.js';
import { KnownUrls, type UrlKey } from './known-urls.js';
import { RefusalNotices } from './refusal-notices.js';

const MAX_WAITING_FOR_HOOK = 5000;
const MAX_WAITING = 20_000;
const MIN_ROOM_FOR_HOOK = 20;
const ROOM_FOR_EXITS = 1000;
/** Alerts and deliveries together, so that a batch of the longest messages still fits in MySQL's packet. */
const MAX_BATCH_ROWS = 400;

const TRADINGVIEW_ADDRESSES = ['52.89.214.238', '34.212.75.30', '54.218.53.128', '52.32.178.7'];

interface WaitingAlert extends IncomingAlert {
  address: string;
  resolve(recorded: RecordedAlert): void;
  reject(refusal: ApiError): void;
}

interface UrlQueue {
  url: UrlKey;
  hook: string;
  secretHash: string;
  /** An alert stays here until it is answered. */
  waiting: WaitingAlert[];
}

export function noSuchUrl(): ApiError {
  return new ApiError('no_such_hook', 'No hook has this URL. It may have been rotated or deleted.');
}

function notStored(): ApiError {
  // A commit that has timed out can still go through. The hook then takes the second copy for a repeat.
  return new ApiError('engine_unavailable', 'The alert may not have been stored. Send it again.', { retryAfterS: 5 });
}

/**
 * Takes alerts from hooks' URLs. Each URL has one queue and one transaction at a time, which keeps the order of arrival.
 * The alerts that arrive during a commit share the next transaction, so a burst needs only a few.
 */
@Injectable()
export class AlertIntake {
  private readonly hooks: Table<Hook>;
  private readonly queues = new Map<UrlKey, UrlQueue>();
  private waitingCount = 0;

  constructor(
    db: Database,
    private readonly urls: KnownUrls,
    private readonly recorder: AlertRecorder,
    private readonly execution: ExecutionService,
    private readonly notices: RefusalNotices,
    private readonly timings: Timings,
    private readonly events: Events,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {
    this.hooks = db.table(Hook);
  }

  /** Resolves once the alert is committed, or counted as dropped. */
  receive(hook: string, secret: string, text: string, address: string): Promise<RecordedAlert> {
    const secretHash = sha256(secret);
    const url: UrlKey = `${hook} ${secretHash}`;
    const queue = this.queues.get(url) ?? { url, hook, secretHash, waiting: [] };
    if (!this.hasRoom(queue, text)) throw notStored();

    // A URL that has never worked may be a guess, so its alerts do not count toward the limit that all hooks share.
    const share = this.urls.dialectOf(url) ? 1 : 0;
    this.waitingCount += share;
    return new Promise<RecordedAlert>((resolve, reject) => {
      queue.waiting.push({ text, receivedMs: Clock.nowMs(), source: 'url', address, resolve, reject });
      if (!this.queues.has(url)) void this.drain(queue);
    }).finally(() => (this.waitingCount -= share));
  }

  /** A flood on other hooks still leaves a hook a few places, and a flood on its own URL leaves places for its exits. */
  private hasRoom({ url, waiting }: UrlQueue, text: string): boolean {
    const room = this.waitingCount < MAX_WAITING ? MAX_WAITING_FOR_HOOK : MIN_ROOM_FOR_HOOK;
    if (waiting.length < room) return true;
    const dialect = this.urls.dialectOf(url);
    if (!dialect || waiting.length >= MAX_WAITING_FOR_HOOK + ROOM_FOR_EXITS) return false;
    const reading = readMessage(text, dialect);
    return !('problem' in reading) && !onlyEnters(reading.message);
  }

  private async drain(queue: UrlQueue): Promise<void> {
    this.queues.set(queue.url, queue);
    while (queue.waiting.length > 0) {
      const attempt = { givenUp: false };
      try {
        // TradingView sends again after a 503, but not after 3 s of silence.
        const milliseconds = this.config.ALERT_STORE_TIMEOUT_MS;
        const { hook, results } = await Clock.timeout(this.commit(queue, attempt), { milliseconds });
        this.answer(hook, queue.waiting.splice(0, results.length), results);
      } catch (err) {
        attempt.givenUp = true;
        if (!(err instanceof ApiError)) this.log.error({ err, hook: queue.hook }, 'Alerts could not be stored');
        for (const waiter of queue.waiting.splice(0)) waiter.reject(err instanceof ApiError ? err : notStored());
      }
    }
    this.queues.delete(queue.url);
  }

  /** `results` are for the head of the queue, in its order. */
  private async commit(
    queue: UrlQueue,
    attempt: { givenUp: boolean },
  ): Promise<{ hook: Hook; results: (RecordedAlert | ApiError)[] }> {
    if (!(await this.urls.mayExist(queue.url))) throw noSuchUrl();
    return this.recorder.transaction(async (manager, admit) => {
      const locking = 'WHERE id = ? AND secret_hash = ? FOR UPDATE';
      const [hook] = await this.hooks.select(locking, [queue.hook, queue.secretHash], manager);
      this.urls.note(queue.url, hook);
      if (!hook) throw noSuchUrl();

      const batch = queue.waiting.slice(0, Math.ceil(MAX_BATCH_ROWS / (hook.targets.length + 1)));
      const allowed = batch.filter(({ address }) => !hook.tvIpsOnly || TRADINGVIEW_ADDRESSES.includes(address));
      const admitted = await admit(hook, allowed);
      // The timeout has already answered these alerts with a 503, so they must be rolled back.
      if (attempt.givenUp) throw notStored();
      return { hook, results: batch.map((waiter) => admitted[allowed.indexOf(waiter)] ?? forbiddenAddress()) };
    });
  }

  private answer(hook: Hook, batch: WaitingAlert[], results: (RecordedAlert | ApiError)[]): void {
    for (const [index, result] of results.entries()) {
      if (result instanceof ApiError) {
        batch[index]?.reject(result);
        this.notices.tell(hook, result.message, { reason: result.code });
      } else {
        const { id, state, reason, message } = result.alert;
        batch[index]?.resolve(result);
        if (state === 'refused' && reason !== 'duplicate') {
          const why = `${result.dropped ? 'It is not in the log. ' : ''}${message ?? ''}`;
          this.notices.tell(hook, why, { alert: result.dropped ? undefined : id, reason: reason ?? undefined });
        }
        if (result.missedExit) this.notices.tellOfMissedExit(hook, result.alert);
        if (result.dropped) continue;
        this.timings.alert('stored', result.alert.receivedAt);
        const delivered = result.deliveries.map(({ accountId }) => accountId);
        const accounts = delivered.length > 0 ? delivered : hook.targets.map(({ account }) => account);
        this.events.publish(ALERT_STORED, { accounts, alert: alertHead(result.alert) });
      }
    }
    this.execution.wake(results.flatMap((result) => (result instanceof ApiError ? [] : result.deliveries)));
  }
}

function forbiddenAddress(): ApiError {
  return new ApiError(
    'forbidden_address',
    "tvIpsOnly is on, and the sender's address is not TradingView's. Behind a proxy or a tunnel, set TRUST_PROXY.",
  );
}
