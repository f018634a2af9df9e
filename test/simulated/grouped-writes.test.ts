/** Requests that share a statement must each fare as they would alone. */
import { afterAll, expect, it } from 'vitest';
import { ENTITIES } from '../../dist/gateway/entities.js';
import { handOverCondition } from '../../dist/orders/requests/hand-over.js';
import { StoredRequest } from '../../dist/orders/requests/request.entity.js';
import { StageWriter } from '../../dist/orders/requests/stage-writer.js';
import { Database } from '../../dist/platform/database/database.js';
import { newId } from '../../dist/platform/ids.js';
import { aRequest } from '../../src/orders/requests/requests.fixture.js';
import { bodyOf, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack();
const accounts = [];
while (accounts.length < 9) accounts.push(await stack.paperAccount());
const [killed, limited, ...plain] = accounts;
await bodyOf(killed.post('/kill-switch', {}));
await bodyOf(limited.put('/limits', { max_total_lots: 1 }));
// From here on only the tests move a request.
await stack.gateway.stop();

const db = await Database.open(stack.env.DATABASE_URL, ENTITIES);
afterAll(() => db.close());
const table = db.table(StoredRequest);

async function storedOn({ id: accountId }, fields = {}) {
  const request = aRequest({ id: newId('req'), accountId, ...fields });
  await table.insert(request);
  return request;
}

async function rowsOf(requests) {
  const rows = await table.select('WHERE id IN (?)', [requests.map(({ id }) => id)]);
  return requests.map(({ id }) => rows.find((row) => row.id === id));
}

it('hands over only those that are queued, alone, and allowed by their account', async () => {
  await storedOn(plain[1], { stage: 'unknown' });
  await storedOn(plain[3], { stage: 'completed' });
  const taken = await storedOn(plain[2], { stage: 'sending', boot: 'other' });
  const requests = [
    await storedOn(plain[0]),
    await storedOn(plain[1]),
    { ...taken, stage: 'queued' },
    await storedOn(plain[3]),
    await storedOn(killed),
    await storedOn(limited),
  ];

  const writer = new StageWriter(db);
  const handOver = (request, boot) =>
    writer.write(request, { stage: 'sending', boot: `${boot}` }, { sql: handOverCondition(request), alone: true });
  expect(await Promise.all(requests.map(handOver))).toEqual([true, false, false, true, false, false]);

  const rows = await rowsOf(requests);
  expect(rows.map(({ stage, boot }) => `${stage} ${boot}`)).toEqual([
    'sending 0',
    'queued null',
    'sending other',
    'sending 3',
    'queued null',
    'queued null',
  ]);
  expect(rows[0].groupWrite).toEqual(expect.any(String));
  expect(rows[3].groupWrite).toBe(rows[0].groupWrite);
});

it('gives each its own outcome, keeps what it does not change, and takes the first of two changes', async () => {
  const fields = { stage: 'sending', orderTicket: '1', settledAt: new Date('2051-01-04T10:00:00.123Z') };
  const [filled, unclear] = [await storedOn(plain[4], fields), await storedOn(plain[5], fields)];
  const result = { kind: 'by_hand', settledBy: "O'Neil", reason: 'Was it 100%? \\ 📈' };
  const fill = { stage: 'completed', result, orderTicket: '2', settledAt: new Date('2051-01-04T10:00:01.999Z') };

  const writer = new StageWriter(db);
  const writes = [
    writer.write(filled, fill),
    writer.write(unclear, { stage: 'unknown', orderTicket: null }),
    writer.write(filled, { stage: 'unknown' }),
  ];
  expect(await Promise.all(writes)).toEqual([true, true, false]);
  expect(await rowsOf([filled, unclear])).toMatchObject([
    fill,
    { stage: 'unknown', result: null, orderTicket: null, settledAt: fields.settledAt },
  ]);
});

it('lets one of two processes win each request that both try to move', async () => {
  const requests = await Promise.all(Array.from({ length: 40 }, () => storedOn(plain[6])));
  const tryAs = (boot, some) => {
    const writer = new StageWriter(db);
    const won = some.map(async (request) => (await writer.write(request, { stage: 'sending', boot })) && request.id);
    return Promise.all(won).then((ids) => ids.filter(Boolean));
  };
  const [first, second] = await Promise.all([tryAs('a', requests.slice(0, 30)), tryAs('b', requests.slice(10))]);

  const rows = await rowsOf(requests);
  const idsOf = (winner) => rows.filter(({ boot }) => boot === winner).map(({ id }) => id);
  expect([first, second]).toEqual([idsOf('a'), idsOf('b')]);
  expect(first.length + second.length).toBe(40);
});
