import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { describe, expect, it } from 'vitest';

const SOURCE = join(import.meta.dirname, '..');

/** By path: the tables of other modules that may be used there. */
const EXCEPTIONS: Record<string, readonly string[] | 'all'> = {
  'platform/database/migrations/': 'all',
  // A backup copies every table, and a restore repairs the rows that it has loaded.
  'operations/backup/': 'all',
  // The hand-over checks the account's kill switch and limits in the statement that marks the request as being sent.
  'orders/requests/hand-over.ts': ['accounts'],
};

const files = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.ts') && !/\.(test|fixture)\.ts$/.test(path))
  .map((path) => ({ path: path.replaceAll(sep, '/'), text: readFileSync(join(SOURCE, path), 'utf8') }));

const moduleOf = (path: string) => path.slice(0, path.indexOf('/'));

const tables = files.flatMap(({ path, text }) =>
  [...text.matchAll(/@Entity\('(\w+)'\)[^]*?\bclass (\w+)/g)].map(([, name = '', entity = '']) => ({
    name,
    entity,
    owner: moduleOf(path),
  })),
);

/** Whether the source names the table in SQL, or hands its entity to TypeORM or to `Table`. */
function uses(text: string, { name, entity }: { name: string; entity: string }): boolean {
  const inSql = new RegExp(`\\b(FROM|JOIN|UPDATE|INTO)( IGNORE)?\\s+${name}\\b|Ageing\\('${name}'`);
  const asEntity = new RegExp(`(\\b(repository|table|into)|\\bmanager\\s*\\.\\w+)\\(\\s*${entity}\\s*[,)]`);
  return inSql.test(text) || asEntity.test(text);
}

function isExcepted(path: string, table: string): boolean {
  return Object.entries(EXCEPTIONS).some(
    ([prefix, allowed]) => path.startsWith(prefix) && (allowed === 'all' || allowed.includes(table)),
  );
}

describe('a table', () => {
  it.each([
    "db.query('SELECT id FROM accounts WHERE id = ?')",
    '`SELECT 1 FROM hooks h JOIN\n accounts a`',
    "'UPDATE IGNORE accounts SET name = ?'",
    'db.repository(Account).find()',
    'manager.update(\n  Account,\n  { id })',
  ])('counts as used by %j', (source) => {
    expect(uses(source, { name: 'accounts', entity: 'Account' })).toBe(true);
  });

  it('is used only by the module that declares its entity', () => {
    expect(tables).toContainEqual({ name: 'accounts', entity: 'Account', owner: 'accounts' });
    const foreignUses = files.flatMap(({ path, text }) =>
      tables
        .filter((table) => table.owner !== moduleOf(path) && !isExcepted(path, table.name) && uses(text, table))
        .map(({ name, owner }) => `${path} uses ${name}. Add a method to a repository in src/${owner}.`),
    );
    expect(foreignUses).toEqual([]);
  });
});
