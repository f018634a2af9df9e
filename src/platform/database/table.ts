import type { ResultSetHeader } from 'mysql2';
import type { Driver, EntityManager, EntityMetadata, ObjectLiteral } from 'typeorm';
import { errorCode } from '../log.js';

const MAX_DEADLOCK_RETRIES = 3;

interface Server {
  query<Result>(sql: string, parameters: unknown[]): Promise<Result>;
}

/** A change to one row, and the values that the row must still have. Both are by `table.column`. */
export interface Write {
  table: string;
  set: [string, unknown][];
  where: [string, unknown][];
}

/**
 * An entity read and written with plain SQL, for the path of a trade: there the exact statement is the point, and a
 * repository spends longer building it than MySQL takes to run it. Everything else uses repositories.
 */
export class Table<Row extends ObjectLiteral> {
  constructor(
    private readonly entity: EntityMetadata,
    private readonly driver: Driver,
    private readonly server: Server,
  ) {}

  /** `rest` follows `SELECT * FROM table`. */
  async select(rest: string, parameters: unknown[], manager: Server = this.server): Promise<Row[]> {
    const found = await manager.query<ObjectLiteral[]>(`SELECT * FROM ${this.entity.tableName} ${rest}`, parameters);
    return found.map((raw) => {
      const row: ObjectLiteral = {};
      for (const column of this.entity.columns) {
        row[column.propertyName] = this.driver.prepareHydratedValue(raw[column.databaseName], column) as unknown;
      }
      return row as Row;
    });
  }

  async insert(row: Row): Promise<void> {
    const { assignments, values } = this.assign(row);
    await this.write(`INSERT INTO ${this.entity.tableName} SET ${assignments}`, values);
  }

  /** One statement, as part of a transaction. */
  async insertAll(rows: readonly Row[], manager: EntityManager, duplicates?: 'skip_duplicates'): Promise<void> {
    if (rows.length === 0) return;
    const { tableName, columns } = this.entity;
    const names = columns.map((column) => `\`${column.databaseName}\``).join(', ');
    const values = rows.map((row) =>
      columns.map((column): unknown => this.driver.preparePersistentValue(row[column.propertyName], column)),
    );
    await manager.query(`INSERT ${duplicates ? 'IGNORE ' : ''}INTO ${tableName} (${names}) VALUES ?`, [values]);
  }

  /** Whether a row met the condition: this is a compare-and-set. */
  async update(changes: Partial<Row>, condition: string, parameters: unknown[]): Promise<boolean> {
    const { assignments, values } = this.assign(changes);
    const sql = `UPDATE ${this.entity.tableName} SET ${assignments} WHERE ${condition}`;
    return (await this.write(sql, [...values, ...parameters])).affectedRows > 0;
  }

  writeOf(changes: Partial<Row>, expected: Partial<Row>): Write {
    return { table: this.entity.tableName, set: this.columnsOf(changes), where: this.columnsOf(expected) };
  }

  /** Makes all of the writes or, if any row is not as expected, none. It is one statement, whatever their tables. */
  async compareAndSet(...writes: Write[]): Promise<boolean> {
    return (await this.write(...updateOf(writes))).affectedRows > 0;
  }

  /** As part of a transaction. A deadlock rolls that back whole, so the statement is not run again. */
  async compareAndSetIn(manager: EntityManager, writes: readonly Write[]): Promise<boolean> {
    return (await manager.query<ResultSetHeader>(...updateOf(writes))).affectedRows > 0;
  }

  private assign(changes: Partial<Row>): { assignments: string; values: unknown[] } {
    const columns = this.columnsOf(changes);
    return { assignments: assignmentsOf(columns), values: columns.map(([, value]) => value) };
  }

  private columnsOf(fields: Partial<Row>): [string, unknown][] {
    const { tableName, columns } = this.entity;
    return columns
      .filter((column) => fields[column.propertyName] !== undefined)
      .map((column) => [
        `${tableName}.${column.databaseName}`,
        this.driver.preparePersistentValue(fields[column.propertyName], column),
      ]);
  }

  /** A statement that lost a deadlock was rolled back whole, so it is safe to run again. */
  private async write(sql: string, parameters: unknown[]): Promise<ResultSetHeader> {
    for (let retries = 0; ; retries++) {
      try {
        return await this.server.query<ResultSetHeader>(sql, parameters);
      } catch (error) {
        if (errorCode(error) !== 'ER_LOCK_DEADLOCK' || retries === MAX_DEADLOCK_RETRIES) throw error;
      }
    }
  }
}

function updateOf(writes: readonly Write[]): [sql: string, parameters: unknown[]] {
  const set = writes.flatMap((write) => write.set);
  const where = writes.flatMap((write) => write.where);
  const tables = writes.map(({ table }) => table).join(', ');
  const sql = `UPDATE ${tables} SET ${assignmentsOf(set)} WHERE ${where.map(([name]) => `${name} <=> ?`).join(' AND ')}`;
  return [sql, [...set, ...where].map(([, value]) => value)];
}

function assignmentsOf(columns: readonly [string, unknown][]): string {
  return columns.map(([name]) => `${name} = ?`).join(', ');
}
