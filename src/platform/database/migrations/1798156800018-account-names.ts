import { createHash } from 'node:crypto';
import type { MigrationInterface, QueryRunner } from 'typeorm';

interface Row {
  id: string;
  workspace_id: string;
  name: string;
  login: string;
  name_key: string | null;
}

const INDEX = 'accounts_by_name';
const MAX_NAME_LENGTH = 80;

/** A copy of the rule as it is today, so that what this migration does never changes. */
function keyOf(name: string): string {
  const folded = name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s\p{Default_Ignorable_Code_Point}]/gu, '');
  return createHash('sha256').update(folded).digest('hex');
}

/** Of the accounts that share a name, the oldest keeps it. The others get their login or a number after it. */
export class AccountNames1798156800018 implements MigrationInterface {
  readonly tables = {};

  async up(runner: QueryRunner): Promise<void> {
    if (!(await runner.hasColumn('accounts', 'name_key')))
      await runner.query('ALTER TABLE accounts ADD name_key varchar(64) NULL');
    const rows = (await runner.query(
      'SELECT id, workspace_id, name, login, name_key FROM accounts ORDER BY id',
    )) as Row[];
    for (const [{ id, name_key }, name] of distinctNames(rows)) {
      if (name_key !== keyOf(name))
        await runner.query('UPDATE accounts SET name = ?, name_key = ? WHERE id = ?', [name, keyOf(name), id]);
    }
    const indexed = (await runner.query('SHOW INDEX FROM accounts WHERE Key_name = ?', [INDEX])) as unknown[];
    if (indexed.length === 0) {
      await runner.query(
        `ALTER TABLE accounts MODIFY name_key varchar(64) NOT NULL, ADD UNIQUE INDEX ${INDEX} (workspace_id, name_key)`,
      );
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`ALTER TABLE accounts DROP INDEX ${INDEX}, DROP name_key`);
  }
}

function distinctNames(rows: Row[]): Map<Row, string> {
  const names = new Map<Row, string>();
  const taken = new Set<string>();
  const claim = (row: Row, name: string) => {
    const key = row.workspace_id + keyOf(name);
    if (taken.has(key)) return false;
    taken.add(key);
    names.set(row, name);
    return true;
  };
  // Every stored name is claimed first, so that no new one takes a name that a later account has.
  for (const row of rows.filter((each) => !claim(each, each.name))) {
    let isNamed = !row.name.includes(row.login) && claim(row, marked(row.name, row.login));
    for (let number = 2; !isNamed; number++) isNamed = claim(row, marked(row.name, String(number)));
  }
  return names;
}

function marked(name: string, mark: string): string {
  const suffix = ` (${mark})`;
  return name.slice(0, MAX_NAME_LENGTH - suffix.length).replace(/\p{Cs}$/u, '') + suffix;
}
