/** What the other tests of this folder rely on. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { READ_TIMEOUT_MS } from '../../dist/protocol/methods.js';
import { BUY, open, untilConnected } from '../promises/trading.js';
import { Clock, apiClient, bodyOf, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack({ at: '2040-02-01T12:00:00Z' });

/** How much simulated time `work` takes, while time is free to pass and a timer is always due. */
async function simulatedMsOf(work: () => Promise<unknown>) {
  const eager = Clock.every(1, () => {});
  const startedMs = Clock.nowMs();
  await stack.time.during(work()).finally(() => eager.cancel());
  return Clock.nowMs() - startedMs;
}

it.each([
  ['a slow query', () => stack.sql('SELECT SLEEP(0.3)')],
  ['a slow Redis command', () => stack.redis.command('BLPOP', 'nothing', 0.3)],
  ['a file', () => writeFile(join(stack.folder, 'large'), Buffer.alloc(8_000_000), { flush: true })],
])('takes no time for %s', async (_, work) => {
  expect(await simulatedMsOf(work)).toBe(0);
});

it("takes only a call's one millisecond for an order, which passes through BullMQ and the host's journal", async () => {
  const account = await stack.paperAccount();
  const jobs = async () => {
    const counters = await stack.redis.command('KEYS', 'fillgate:*:id');
    const counts = await Promise.all(counters.map((key) => stack.redis.command('GET', key)));
    return counts.reduce((sum, count) => sum + Number(count), 0);
  };
  const jobsBefore = await jobs();
  for (let nth = 0; nth < 20; nth++) {
    expect(await simulatedMsOf(() => account.placeOrder(BUY).expect(200))).toBe(1);
  }
  expect(await jobs()).toBeGreaterThanOrEqual(jobsBefore + 20);
});

it('runs gateway, broker and commands on its date, and trades on after a skip and a restart', async () => {
  const account = await stack.paperAccount();
  await stack.time.skipTo('2040-02-02T12:00:00Z');
  await Promise.all([stack.gateway.restart(), stack.host.restart()]);
  await untilConnected(account);
  await open(account);
  const [request] = (await bodyOf(account.get('/requests'))).items;
  const [position] = await account.positions();
  const { id } = await stack.newKey();
  const [key] = await stack.sql('SELECT created_at FROM api_keys WHERE id = ?', [id]);
  const days = [request.created_at, position.time_utc, key.created_at].map((at) => new Date(at).toISOString());
  expect(days.map((day) => day.slice(0, 10))).toEqual(['2040-02-02', '2040-02-02', '2040-02-02']);
});

it('lets time pass for a call that waits for a timeout', async () => {
  const account = await stack.paperAccount();
  await account.inject('frozen');
  const askedMs = Clock.nowMs();
  expect((await account.get('/positions')).body.error).toBe('terminal_timeout');
  expect(Clock.nowMs() - askedMs).toBe(1 + READ_TIMEOUT_MS);
  await account.clearFaults();
});

it("ends a rate limit's minute", async () => {
  const { url } = await stack.addGateway('api', { RATE_LIMIT_PER_MINUTE: 1 });
  const api = apiClient(url, (await stack.newWorkspace()).key);
  await api.get('/v1/accounts').expect(200);
  await api.get('/v1/accounts').expect(429);
  await stack.time.sleep(61_000);
  await api.get('/v1/accounts').expect(200);
});
