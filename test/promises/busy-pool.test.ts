import { expect, it, onTestFinished } from 'vitest';
import { Database } from '../../dist/platform/database/database.js';
import { createDatabase } from '../support/database.mjs';
import { makeScratch } from '../support/scratch.mjs';

it('cuts no connection that goes from one quick query to the next for longer than one may take', async () => {
  const scratch = makeScratch();
  onTestFinished(() => scratch.remove());
  const db = await Database.open(await createDatabase(process.env.TEST_DATABASE_URL, scratch.path), []);
  onTestFinished(() => db.close());

  // Nine seconds of work for each of the pool's twenty connections.
  const queries = await Promise.allSettled(Array.from({ length: 180 }, () => db.query('SELECT SLEEP(1)')));
  expect(queries.filter(({ status }) => status === 'rejected')).toEqual([]);
});
