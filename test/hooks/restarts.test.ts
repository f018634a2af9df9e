/** Alerts and managed stops across the death of the worker and of Redis. */
import { expect, it, onTestFinished } from 'vitest';
import { PATIENT, dealsOf, untilConnected, untilSends } from '../promises/trading.js';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { BUY, CLOSE, KINDS, SELL, hookedAccount } from './alerts.js';

const stack = await useStack({ workers: 1, env: { ...PATIENT, SEND_TIMEOUT_MS: 120_000 } });
const [worker] = stack.workers;
const DONE = { state: 'done' };

/** Each fault holds a `reverse` at one point for as long as the test needs. */
const POINTS = [
  { point: 'before its close', faults: ['link_down'], sends: 1 },
  { point: 'with its close done and unanswered', faults: ['hang_executed'], sends: 2 },
  { point: 'with its open done and unanswered', faults: ['slow', 'hang_executed'], sends: 3 },
  { point: 'between its close and its open', faults: ['zero_tick'], sends: 2 },
];

it('resumes a reverse after SIGKILL, on either side of its close, and repeats nothing', async () => {
  const cases = KINDS.flatMap((margin_mode) => POINTS.map((point) => ({ margin_mode, ...point })));
  const begun = await Promise.all(
    cases.map(async ({ margin_mode, point, faults, sends }) => {
      const hooked = await hookedAccount(stack, { margin_mode });
      const { account, run, send, until } = hooked;
      await run(BUY);
      for (const fault of faults) await account.inject(fault, { slow: { ms: 1 }, zero_tick: { count: 1000 } }[fault]);
      const alert = await send({ ...SELL, action: 'reverse', lots: 0.3 });
      await untilSends(account, sends);
      await until(alert, { state: 'running', ...(faults.includes('zero_tick') && { reason: 'no_price' }) });
      return { ...hooked, alert, name: `${margin_mode}, ${point}`, hung: faults.includes('hang_executed') };
    }),
  );

  await worker.kill();
  for (const { account, hook, alert, hung } of begun) {
    expect((await hook.alert(alert)).deliveries).toMatchObject([{ finished_at: null }]);
    await account.clearFaults();
    if (hung) await bodyOf(account.post('/restart'));
    await untilConnected(account);
  }
  await worker.start();

  for (const { account, alert, outcome, held, name } of begun) {
    expect(await outcome(alert), name).toMatchObject(DONE);
    const deals = (await dealsOf(account)).map(({ entry, volume }) => `${entry} ${volume}`);
    expect([deals, await held(), await account.sends()], name).toEqual([
      ['in 0.1', 'out 0.1', 'in 0.3'],
      ['sell 0.3'],
      3,
    ]);
  }
});

it('goes on trailing a stop after a restart, and after its hook is deleted', async () => {
  const { account, hook, run } = await hookedAccount(stack);
  const untilStop = (sl) => eventually(async () => expect(await account.positions()).toMatchObject([{ sl, tp: 1.2 }]));
  await run({ ...BUY, sl: { pips: 50 }, tp: { price: 1.2 }, trailing: { distance: 10 } });
  await untilStop(1.099);

  await worker.kill();
  await account.setPrice('EURUSD', 1.102, 1.1021);
  await untilStop(1.099);
  await worker.start();
  await untilStop(1.101);

  await bodyOf(hook.delete());
  await account.setPrice('EURUSD', 1.104, 1.1041);
  await untilStop(1.103);
  expect(await account.sends()).toBe(4);
});

it.each(['flush', 'stop'])('loses no alert and repeats none through a %s of Redis', async (mishap) => {
  const { account, send, outcome, held } = await hookedAccount(stack);
  onTestFinished(() => stack.redis.start());
  const buy = (lots: number) => send({ ...BUY, lots, event_id: `buy ${lots}` });
  worker.pause();
  const alerts = [await buy(0.1), await buy(0.2)];
  await stack.redis[mishap]();
  const copy = await buy(0.1);
  alerts.push(await buy(0.3));
  worker.resume();

  for (const alert of alerts) expect(await outcome(alert)).toMatchObject(DONE);
  expect([await outcome(copy), await held()]).toEqual([undefined, ['buy 0.1', 'buy 0.2', 'buy 0.3']]);
  expect(await outcome(await send(CLOSE))).toMatchObject(DONE);
  expect([await held(), await account.sends()]).toEqual([[], 6]);
});
