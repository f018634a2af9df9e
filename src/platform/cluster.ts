import { EventEmitter } from 'node:events';
import { Inject, Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { createConnection, type Connection, type RowDataPacket } from 'mysql2';
import { Clock } from '../clock/clock.js';
import { Config } from './config.js';
import { Database } from './database/database.js';
import { loginOptions } from './database/login.js';
import { Log } from './log.js';
import { repeat, type Repeating } from './repeat.js';
import { ThrottledWrite } from './throttled-write.js';

const POLL_EVERY_MS = 1000;
const POLL_TIMEOUT_MS = 4000;
/** MySQL closes a connection that is silent for this long, which frees the lock of a leader that hangs. */
const SILENCE_LIMIT_S = 5;
const REPORT_EVERY_MS = 250;

/** Hashed, because a lock's name has at most 64 characters. */
const LOCK = "SHA2(CONCAT('fillgate leader ', DATABASE(), :election), 224)";
const POLL = `SELECT (SELECT MAX(number) FROM restores) AS restore, (SELECT total FROM lost_events) AS lostEvents,
  CASE WHEN :election IS NULL THEN 0 WHEN IS_USED_LOCK(${LOCK}) = CONNECTION_ID() THEN 1 ELSE GET_LOCK(${LOCK}, 0) END AS leads`;

interface Polled extends RowDataPacket {
  restore: number | null;
  lostEvents: number | null;
  leads: number | null;
}

/**
 * What the gateway's processes learn of each other through MySQL, with one query a second: whether a restore has
 * begun, whether events were lost on their way through Redis, and which process is the leader.
 *
 * The leader holds a named lock on this class's own connection. MySQL frees it when the process ends or falls silent,
 * so no machine's clock has a say.
 */
@Injectable()
export class Cluster implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly reporting = new ThrottledWrite(REPORT_EVERY_MS, () =>
    this.db.query('INSERT INTO lost_events SET id = 1, total = 1 ON DUPLICATE KEY UPDATE total = total + 1'),
  );
  private readonly news = new EventEmitter<{ elected: []; eventsLost: [] }>().setMaxListeners(0);
  private connection?: Connection;
  private polling?: Repeating;
  private election: string | null = null;
  private lostEvents: number | null = null;
  private leads = false;

  constructor(
    private readonly db: Database,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  get isLeader(): boolean {
    return this.leads;
  }

  /** Of the processes that stand in an election of the same name, one is the leader. */
  standIn(election: string): void {
    this.election = election;
  }

  /** Has every process call its `onEventsLost` listeners within about a second. */
  reportLostEvents(): void {
    this.reporting.request();
  }

  onEventsLost(listener: () => void): void {
    this.news.on('eventsLost', listener);
  }

  onElected(listener: () => void): void {
    this.news.on('elected', listener);
  }

  onApplicationBootstrap(): void {
    this.polling = repeat('Polling the cluster', POLL_EVERY_MS, this.log, () =>
      Clock.timeout(this.poll(), { milliseconds: POLL_TIMEOUT_MS }).catch((err: unknown) => {
        // Whatever else needs MySQL reports an outage.
        this.log.debug({ err }, 'The cluster could not be polled');
        this.disconnect();
      }),
    );
  }

  async onApplicationShutdown(): Promise<void> {
    void this.polling?.stop();
    this.disconnect();
    await this.reporting.close();
  }

  private async poll(): Promise<void> {
    const isNew = !this.connection;
    const connection = (this.connection ??= this.connect());
    if (isNew) await connection.promise().query(`SET SESSION wait_timeout = ${SILENCE_LIMIT_S}`);
    const [[polled]] = await connection.promise().query<Polled[]>(POLL, { election: this.election });
    if (!polled || connection !== this.connection) return;
    this.db.fence.check(polled.restore ?? 0);

    const led = this.leads;
    this.leads = Number(polled.leads) === 1;
    if (this.leads && !led) this.news.emit('elected');
    if (polled.lostEvents !== this.lostEvents) this.news.emit('eventsLost');
    this.lostEvents = polled.lostEvents;
  }

  private connect(): Connection {
    const connection = createConnection({ ...loginOptions(this.config.DATABASE_URL), namedPlaceholders: true });
    return connection.on('error', () => {
      if (connection === this.connection) this.disconnect();
    });
  }

  private disconnect(): void {
    this.leads = false;
    this.connection?.destroy();
    this.connection = undefined;
  }
}
