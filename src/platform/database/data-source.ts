import { DataSource, DefaultNamingStrategy, type DataSourceOptions } from 'typeorm';
import { snakeCase } from 'typeorm/util/StringUtils.js';
import { InitialSchema1798156800000 } from './migrations/1798156800000-initial-schema.js';
import { Lanes1798156800001 } from './migrations/1798156800001-lanes.js';
import { Hooks1798156800002 } from './migrations/1798156800002-hooks.js';

export type Entities = NonNullable<DataSourceOptions['entities']>;

const POOL_SIZE = 20;
const MAX_QUERIES_WAITING = 5000;
const CONNECT_TIMEOUT_MS = 3000;

class SnakeCaseColumns extends DefaultNamingStrategy {
  override columnName(property: string): string {
    return snakeCase(property);
  }
}

/** `type` matters only for comparing schemas: as 'mysql', TypeORM misreads the defaults of MariaDB's nullable columns. */
export function createDataSource(url: string, entities: Entities, type: 'mysql' | 'mariadb' = 'mysql'): DataSource {
  return new DataSource({
    type,
    entities,
    migrations: [InitialSchema1798156800000, Lanes1798156800001, Hooks1798156800002],
    synchronize: false,
    namingStrategy: new SnakeCaseColumns(),
    timezone: 'Z',
    connectTimeout: CONNECT_TIMEOUT_MS,
    poolSize: POOL_SIZE,
    trace: false,
    // mysql2 reads the URL, because TypeORM would drop its `socketPath` and `ssl` parameters.
    database: decodeURIComponent(new URL(url).pathname.slice(1)),
    extra: { uri: url, queueLimit: MAX_QUERIES_WAITING },
  });
}

const MIGRATION_LOCK_WAIT_S = 300;

/** Brings the schema up to date and returns the names of the migrations that ran. Nodes take turns by a lock. */
export async function migrate(url: string): Promise<string[]> {
  const source = await createDataSource(url, []).initialize();
  try {
    const lock = source.createQueryRunner();
    const [granted] = (await lock.query("SELECT GET_LOCK(MD5(CONCAT('fillgate ', DATABASE())), ?) AS held", [
      MIGRATION_LOCK_WAIT_S,
    ])) as { held: string | number | null }[];
    if (Number(granted?.held) !== 1) throw new Error('Another process has been migrating the database for too long.');
    return (await source.runMigrations({ transaction: 'none' })).map((migration) => migration.name);
  } finally {
    // Closing the connection frees the lock.
    await source.destroy();
  }
}
