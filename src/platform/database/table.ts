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
    return found.map((raw) => this.hydrate(raw));
  }

  /** For a query that reads more than the table's columns. */
  hydrate(raw: ObjectLiteral): Row {
    const row: ObjectLiteral = {};
    for (const column of this.entity.columns) {
      row[column.propertyName] = this.driver.prepareHydratedValue(raw[column.databaseName], column) as unknown;
    }
    return row as Row;
  }

  /** One statement, which stores all of the rows or none. */
  async insert(...rows: Row[]): Promise<void> {
    await this.write(...this.insertOf(rows, 'INSERT'));
  }

  /** One statement, as part of a transaction. */
  async insertAll(rows: readonly Row[], manager: EntityManager, duplicates?: 'skip_duplicates'): Promise<void> {
    if (rows.length > 0) await manager.query(...this.insertOf(rows, duplicates ? 'INSERT IGNORE' : 'INSERT'));
  }

  /** Whether a row met the condition: this is a compare-and-set. */
  async update(changes: Partial<Row>, condition: string, parameters: unknown[]): Promise<boolean> {
    const { assignments, values } = this.assign(changes);
    const sql = `UPDATE ${this.entity.tableName} SET ${assignments} WHERE ${condition}`;
    return (await this.write(sql, [...values, ...parameters])).affectedRows > 0;
  }

  /** Gives each row, named by its `id`, its own changes in one statement. Returns how many met the condition. */
  async updateEach(rows: readonly [string, Partial<Row>][], condition: string, parameters: unknown[]): Promise<number> {
    const [assignments, values]: [string[], unknown[]] = [[], []];
    for (const column of this.entity.columns) {
      const { propertyName, databaseName: name } = column;
      const changed = rows.filter(([, changes]) => changes[propertyName] !== undefined);
      if (changed.length === 0) continue;
      const cases = changed.map(([id, changes]) => [id, this.storedValue(changes, column)]);
      const value = cases[0]?.[1];
      const isShared = changed.length === rows.length && cases.every(([, other]) => other === value);
      assignments.push(
        `${name} = ${isShared ? '?' : `CASE id ${'WHEN ? THEN ? '.repeat(cases.length)}ELSE ${name} END`}`,
      );
      values.push(...(isShared ? [value] : cases.flat()));
    }
    const sql = `UPDATE ${this.entity.tableName} FORCE INDEX (PRIMARY) SET ${assignments.join(', ')} WHERE id IN (?) AND ${condition}`;
    return (await this.write(sql, [...values, rows.map(([id]) => id), ...parameters])).affectedRows;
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

  /** A column that is null in every row, and by default, is left out. Most of a new request's are. */
  private insertOf(rows: readonly Row[], verb: string): [sql: string, parameters: unknown[]] {
    const columns = this.entity.columns.filter(
      (column) =>
        !column.isNullable || column.default !== undefined || rows.some((row) => row[column.propertyName] != null),
    );
    const names = columns.map((column) => `\`${column.databaseName}\``).join(', ');
    const values = rows.map((row) => columns.map((column) => this.storedValue(row, column)));
    return [`${verb} INTO ${this.entity.tableName} (${names}) VALUES ?`, [values]];
  }

  private storedValue(fields: Partial<Row>, column: EntityMetadata['columns'][number]): unknown {
    return this.driver.preparePersistentValue(fields[column.propertyName], column);
  }

  private assign(changes: Partial<Row>): { assignments: string; values: unknown[] } {
    const columns = this.columnsOf(changes);
    return { assignments: assignmentsOf(columns), values: columns.map(([, value]) => value) };
  }

  private columnsOf(fields: Partial<Row>): [string, unknown][] {
    const { tableName, columns } = this.entity;
    return columns
      .filter((column) => fields[column.propertyName] !== undefined)
      .map((column) => [`${tableName}.${column.databaseName}`, this.storedValue(fields, column)]);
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
