import type { Socket } from 'node:net';
import type { Pool, PoolConnection } from 'mysql2';
import {
  QueryFailedError,
  type DataSource,
  type EntityManager,
  type EntityMetadata,
  type EntityTarget,
  type ObjectLiteral,
  type Repository,
} from 'typeorm';
import { Clock, type Timer } from '../../clock/clock.js';
import { errorCode } from '../log.js';
import { createDataSource, type Entities } from './data-source.js';
import { RestoreFence, refuseIfHalfRestored } from './restore-fence.js';
import { Table } from './table.js';

/** A connection in use for longer is cut, so that a server gone silent fails queries instead of holding them. */
const MAX_CONNECTION_HOLD_MS = 8000;
const CLOSE_WAIT_MS = 2000;

export class Database {
  private constructor(
    private readonly source: DataSource,
    private readonly pool: Pool,
    readonly fence: RestoreFence,
  ) {}

  /** `ownRestore` is for the restore command alone, which passes its own number to get past the fence. */
  static async open(url: string, entities: Entities, ownRestore?: number): Promise<Database> {
    const source = await createDataSource(url, entities).initialize();
    const { pool } = source.driver as unknown as { pool: Pool };
    supervise(pool);
    try {
      const restore = ownRestore ?? (await refuseIfHalfRestored((sql) => source.query(sql)));
      return new Database(source, pool, new RestoreFence(pool, restore));
    } catch (error) {
      await source.destroy();
      throw error;
    }
  }

  /** Aborted once a restore has begun. The process can then open no connection, and has to end. */
  get superseded(): AbortSignal {
    return this.fence.signal;
  }

  get entities(): readonly EntityMetadata[] {
    return this.source.entityMetadatas;
  }

  get manager(): EntityManager {
    return this.source.manager;
  }

  repository<Row extends ObjectLiteral>(entity: EntityTarget<Row>): Repository<Row> {
    return this.source.getRepository(entity);
  }

  table<Row extends ObjectLiteral>(entity: EntityTarget<Row>): Table<Row> {
    return new Table(this.source.getMetadata(entity), this.source.driver, {
      query: (sql, values) => this.run(sql, values),
    });
  }

  query<Row>(sql: string, parameters: unknown[] = []): Promise<Row[]> {
    return this.run(sql, parameters);
  }

  transaction<Result>(work: (manager: EntityManager) => Promise<Result>): Promise<Result> {
    return this.source.transaction(work);
  }

  /** Straight on TypeORM's pool: a query runner for each statement is time lost on the path of a trade. */
  private run<Result>(sql: string, parameters: unknown[] = []): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.pool.query(sql, parameters, (error, result) => (error ? reject(error) : resolve(result as Result)));
    });
  }

  async close(): Promise<void> {
    await Clock.timeout(this.source.destroy(), { milliseconds: CLOSE_WAIT_MS, message: false }).catch(() => undefined);
  }
}

function supervise(pool: Pool): void {
  const watchdogs = new WeakMap<PoolConnection, Timer>();

  const watch = (connection: PoolConnection) => {
    if (!watchdogs.has(connection)) {
      // Without gap locks, inserts for different keys of one account do not wait for each other.
      connection.query('SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED', () => undefined);
    }
    const { stream } = connection as PoolConnection & { stream: Socket };
    const cut = () => stream.destroy(Object.assign(new Error('MySQL did not answer in time'), { code: 'ETIMEDOUT' }));
    watchdogs.get(connection)?.cancel();
    watchdogs.set(connection, Clock.after(MAX_CONNECTION_HOLD_MS, cut).unref());
  };
  // Not on 'acquire', which a busy pool leaves out when it passes a connection straight to the next query.
  const take = pool.getConnection.bind(pool);
  pool.getConnection = (give) =>
    take((error, connection) => {
      if (!error) watch(connection);
      give(error, connection);
    });
  pool.on('release', (connection) => watchdogs.get(connection)?.cancel());
}

export function isDuplicate(error: unknown): boolean {
  return errorCode(error) === 'ER_DUP_ENTRY';
}

const PASSING_TROUBLE =
  /^(ER_(LOCK_|SERVER_SHUTDOWN|CON_COUNT|CONNECTION_KILLED|QUERY_INTERRUPTED|DISK_FULL|OPTION_PREV))/;

/** Whether MySQL is away or overloaded, rather than the query wrong. A write that failed so may have committed. */
export function isDatabaseOutage(error: unknown): boolean {
  const cause: unknown = error instanceof QueryFailedError ? error.driverError : error;
  if (!(cause instanceof Error)) return false;
  if ('fatal' in cause && cause.fatal === true) return true;
  return PASSING_TROUBLE.test(errorCode(cause) ?? '') || /^(Queue limit reached|Pool is closed)/.test(cause.message);
}
