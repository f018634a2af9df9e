import { expect, it } from 'vitest';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { BUY } from './samples.js';

const stack = await useStack();

const statusOf = (account) => bodyOf(account.get('/status'));
const becomes = (account, status: string) =>
  eventually(async () => expect(await statusOf(account)).toMatchObject({ status, live: { status } }));
const refusal = (status: number, error: string) => ({ status, body: { error } });

it('creates an account with a name, started at once, and lists it', async () => {
  const asked = { driver: 'Paper', name: ' Счёт 💶 ', balance: 2500.07, margin_mode: 'NETTING' };
  const { body: created } = await stack.api.post('/v1/accounts', asked).expect(201);
  expect(created).toMatchObject({
    workspace: stack.workspace,
    name: 'Счёт 💶',
    driver: 'paper',
    status: 'connected',
    desired: 'running',
    busy_until: null,
    host: 'paper',
  });
  expect(await bodyOf(stack.api.get('/v1/accounts'))).toContainEqual(created);
  expect(await statusOf({ get: (path) => stack.api.get(`/v1/accounts/${created.id}${path}`) })).toMatchObject({
    ...created,
    live: { balance: 2500.07, margin_mode: 'netting' },
  });
});

it('stops, starts and restarts, and the positions stay', async () => {
  const account = await stack.paperAccount();
  await bodyOf(account.placeOrder(BUY));
  await bodyOf(account.get());

  expect(await bodyOf(account.post('/stop'))).toMatchObject({
    status: 'stopped',
    desired: 'stopped',
    busy_until: null,
  });
  expect(await account.placeOrder(BUY)).toMatchObject(refusal(503, 'account_not_connected'));
  expect(await account.get('/positions')).toMatchObject(refusal(503, 'account_not_connected'));
  expect(await bodyOf(account.get())).toMatchObject({ status: 'stopped', connected: false, balance: 10_000 });

  for (const change of ['/start', '/start', '/restart']) {
    expect(await bodyOf(account.post(change))).toMatchObject({ status: 'connected', desired: 'running' });
    expect(await account.positions()).toHaveLength(1);
  }
  expect(await account.sends()).toBe(1);
});

it('answers 409 while another change is under way', async () => {
  const account = await stack.paperAccount();
  stack.host.pause();
  const stopping = account.post('/stop').then((answer) => answer);
  try {
    await eventually(async () => {
      const listed = (await bodyOf(stack.api.get('/v1/accounts'))).find(({ id }) => id === account.id);
      expect(listed.busy_until).not.toBeNull();
    });
    expect(await account.post('/start')).toMatchObject(refusal(409, 'account_busy'));
  } finally {
    stack.host.resume();
  }
  expect(await stopping).toMatchObject({ status: 200, body: { status: 'stopped' } });
});

it('brings accounts back as they were meant to be after the host was down', async () => {
  const [running, stopped, toldMeanwhile] = await Promise.all([1, 2, 3].map(() => stack.paperAccount()));
  await bodyOf(running.placeOrder(BUY));
  await bodyOf(stopped.post('/stop'));

  await stack.host.kill();
  await eventually(async () => expect(await statusOf(running)).toMatchObject({ status: 'disconnected', live: null }));
  expect(await stack.api.get('/health/ready')).toMatchObject(refusal(503, 'engine_unavailable'));
  expect(await stack.api.post('/v1/accounts', { driver: 'paper' })).toMatchObject(refusal(503, 'no_host'));
  expect(await toldMeanwhile.post('/stop')).toMatchObject(refusal(503, 'engine_unavailable'));
  expect(await toldMeanwhile.post('/start')).toMatchObject(refusal(409, 'account_busy'));

  await stack.host.start();
  await becomes(running, 'connected');
  expect(await running.positions()).toHaveLength(1);
  await bodyOf(running.placeOrder(BUY));
  await becomes(stopped, 'stopped');
  await becomes(toldMeanwhile, 'stopped');

  // The lease outlasts the outage. This is its time running out.
  expect(await toldMeanwhile.post('/start')).toMatchObject(refusal(409, 'account_busy'));
  await stack.sql('UPDATE accounts SET lease_until = ? WHERE id = ?', [new Date(Date.now() - 1), toldMeanwhile.id]);
  expect(await bodyOf(toldMeanwhile.post('/start'))).toMatchObject({ status: 'connected', busy_until: null });
});
