import { createConnection } from 'mysql2/promise';
import { expect, it, onTestFinished } from 'vitest';
import { MIGRATIONS, migrate } from '../../dist/platform/database/data-source.js';
import { createDatabase } from '../support/database.mjs';
import { makeScratch } from '../support/scratch.mjs';

const NAMES = MIGRATIONS.map(({ name }) => name);

async function emptyDatabase() {
  const scratch = makeScratch();
  onTestFinished(() => scratch.remove());
  const url = await createDatabase(process.env.TEST_DATABASE_URL, scratch.path);
  const connection = await createConnection(url);
  onTestFinished(() => connection.end());
  return { url, sql: async (text: string) => (await connection.query(text))[0] };
}

it('runs each migration once when several nodes start together', async () => {
  const { url, sql } = await emptyDatabase();
  const ran = await Promise.all(Array.from({ length: 6 }, () => migrate(url)));
  expect(ran.flat()).toEqual(NAMES);
  expect(await sql('SELECT name FROM migrations ORDER BY id')).toEqual(NAMES.map((name) => ({ name })));
});

it('finishes migrations that a crash cut short', async () => {
  const { url, sql } = await emptyDatabase();
  await migrate(url);
  const tables = await sql('SHOW TABLES');
  await sql('DELETE FROM migrations');
  await sql('DROP TABLE trade_requests');
  expect(await migrate(url)).toEqual(NAMES);
  expect(await sql('SHOW TABLES')).toEqual(tables);
});
