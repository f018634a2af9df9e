/** What the log keeps of alerts that trade nothing. */
import { expect, it } from 'vitest';
import { mcpCaller } from '../mcp/rpc.js';
import { times } from '../promises/trading.js';
import { bodyOf, eventually, shiftedClock, useStack } from '../support/index.js';
import { BUY, CLOSE, DONE, hookedAccount, secondsAgo } from './alerts.js';

const stack = await useStack();
const [SENT, ROOM] = [260, 222];

/** With the 1,000 bytes that each alert counts for beside its text, 222 of them fit in 2 MB. */
const padded = (message) => (typeof message === 'string' ? message : JSON.stringify(message)).padEnd(8000);
const dropped = async (hook) => (await bodyOf(hook.get('/alerts'))).dropped;
const kept = async ({ id }) =>
  (await stack.sql('SELECT id FROM alerts WHERE hook_id = ? AND LENGTH(raw) = 8000', [id])).length;

it.each([
  ['paused', CLOSE, (hook) => hook.post('/pause')],
  ['halted', BUY, (hook) => stack.sql("UPDATE hooks SET status = 'halted' WHERE id = ?", [hook.id])],
  ['invalid', 'junk'],
  ['stale', { ...BUY, sent_at: secondsAgo(1000) }],
  ['repeated', { ...BUY, event_id: 'first' }],
])(
  'keeps %s alerts up to a ceiling, counts the rest, and still takes an exit',
  async (_, junk, prepare = undefined) => {
    const { hook, run, held } = await hookedAccount(stack, { hook: { quota: 1000 } });
    await run({ ...BUY, event_id: 'first' });
    expect(await dropped(hook)).toEqual({ count: 0, last_at: null });
    await prepare?.(hook);

    const answers = await times(SENT, () => bodyOf(hook.fire(padded(junk))));
    expect([await kept(hook), answers.filter(({ alert }) => alert).length]).toEqual([ROOM, ROOM]);
    expect(await dropped(hook)).toEqual({ count: SENT - ROOM, last_at: expect.any(String) });

    await bodyOf(hook.post('/resume'));
    expect([await run(padded(CLOSE)), await held()]).toMatchObject([DONE, []]);
  },
);

it('tells of an exit that a pause passes over, if its lane is open', async () => {
  const { hook, run, send } = await hookedAccount(stack, { hook: { name: 'Resting', notify: false } });
  await run(BUY);
  await bodyOf(hook.post('/pause'));
  for (const message of [{ ...BUY, symbol: 'USDJPY' }, { ...CLOSE, symbol: 'GBPUSD' }, CLOSE]) await send(message);
  await eventually(async () => {
    const { items } = await bodyOf(stack.api.get('/v1/notices'));
    expect(items.filter(({ message }) => message.includes('"Resting" is paused'))).toMatchObject([
      { kind: 'alert_refused', message: expect.stringContaining('close or change EURUSD.') },
    ]);
  });
});

it('counts what is over the quota, for MCP and the command too', async () => {
  const { hook, run } = await hookedAccount(stack, { hook: { quota: 1 } });
  await run(BUY);
  await times(3, () => hook.fire(BUY).expect(429));
  const log = await mcpCaller(stack.url, stack.key).call('list_hook_alerts', { hook: hook.id });
  expect(log.body.dropped.count).toBe(3);
  expect((await stack.cli('hooks', 'alerts', hook.id)).stdout).toContain('were not kept: 3,');
});

it('holds exits that found nothing to a ceiling later on, and keeps what traded', async () => {
  const { hook, run, send, outcome } = await hookedAccount(stack);
  await outcome((await times(SENT, () => send(padded(CLOSE)))).sort().at(-1));
  await run(padded(BUY));
  await run(padded(CLOSE));
  expect(await kept(hook)).toBe(SENT + 2);

  await stack.gateway.restart(shiftedClock(11 * 60_000));
  await eventually(async () => expect((await dropped(hook)).count).toBe(SENT - ROOM));
  expect(await kept(hook)).toBe(ROOM + 2);
  expect(await stack.sql('SELECT id FROM deliveries WHERE owner_id = ?', [hook.id])).toHaveLength(ROOM + 2);
});
