import { Injectable } from '@nestjs/common';
import { whatIsSealed } from './database/columns.js';
import { Database } from './database/database.js';
import { Secrets } from './secrets.js';

const PAGE_SIZE = 500;

interface SealedColumn {
  /** What a person calls the secret, such as "broker password". */
  what: string;
  table: string;
  column: string;
}

export interface SecretsCensus {
  /** How many are sealed under SECRET_KEY, and under PREVIOUS_SECRET_KEY. */
  current: number;
  previous: number;
  /** Those that neither key opens. */
  lost: { what: string; id: string }[];
}

/** Every column that is marked `@Sealed`, so that a change of SECRET_KEY misses none. */
@Injectable()
export class SealedColumns {
  constructor(
    private readonly db: Database,
    private readonly secrets: Secrets,
  ) {}

  async census(): Promise<SecretsCensus> {
    const census: SecretsCensus = { current: 0, previous: 0, lost: [] };
    for await (const { what, id, sealed } of this.all()) {
      const key = this.secrets.sealedUnder(sealed);
      if (key === 'lost') census.lost.push({ what, id });
      else census[key]++;
    }
    return census;
  }

  /** Seals under SECRET_KEY what is under the previous one, and says how many. Safe to cut short and to repeat. */
  async reseal(): Promise<number> {
    let count = 0;
    for await (const { table, column, id, sealed } of this.all()) {
      if (this.secrets.sealedUnder(sealed) !== 'previous') continue;
      const resealed = this.secrets.seal(this.secrets.open(sealed, id), id);
      // A secret that was replaced since it was read must not get its old value back.
      await this.db.query(`UPDATE ${table} SET ${column} = ? WHERE id = ? AND ${column} = ?`, [resealed, id, sealed]);
      count++;
    }
    return count;
  }

  private columns(): SealedColumn[] {
    return this.db.entities.flatMap(({ target, tableName: table, columns }) =>
      columns.flatMap(({ propertyName, databaseName: column }) => {
        const what = whatIsSealed(target, propertyName);
        return what ? [{ what, table, column }] : [];
      }),
    );
  }

  private async *all(): AsyncGenerator<SealedColumn & { id: string; sealed: string }> {
    for (const place of this.columns()) {
      const { table, column } = place;
      for (let after: string | undefined = ''; after !== undefined;) {
        const rows: { id: string; sealed: string }[] = await this.db.query(
          `SELECT id, ${column} AS sealed FROM ${table} WHERE id > ? AND ${column} IS NOT NULL ORDER BY id LIMIT ${PAGE_SIZE}`,
          [after],
        );
        for (const row of rows) yield { ...place, ...row };
        after = rows[PAGE_SIZE - 1]?.id;
      }
    }
  }
}
