/** The notice of a time in which no alert could be taken. */
import { expect, it } from 'vitest';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { BUY, CLOSE, hookedAccount, strategy } from './alerts.js';

const stack = await useStack({ databaseProxy: true, workers: 1 });
const { run } = await hookedAccount(stack, { name: 'Main', hook: { name: 'Channel' } });
await run({ ...BUY, tag: 'closed' });
await run({ ...CLOSE, tag: 'closed' });
await run(strategy('flat', 0, 'long', 1, { lots: 0.1, tag: 'trend' }));

const upAt = async () => (await stack.sql('SELECT CAST(up_at AS CHAR) AS at FROM intake_uptime'))[0].at;
const untilSilent = () =>
  eventually(async () =>
    expect(
      await stack.sql('SELECT 1 FROM intake_uptime WHERE up_at < UTC_TIMESTAMP(3) - INTERVAL 4 SECOND'),
    ).toHaveLength(1),
  );

/** The notices of the gap that began at `from`, once it is over. */
async function toldOf(from: string) {
  await eventually(async () => expect(await upAt()).not.toBe(from));
  const { items } = await bodyOf(stack.api.get('/v1/notices'));
  return items.filter(({ kind, message }) => kind === 'alerts_missed' && message.includes(`from ${from.slice(0, 19)}`));
}

it('comes once after SIGKILL and names the open lanes, though a worker and a command ran meanwhile', async () => {
  const other = await stack.paperAccount();
  await stack.gateway.kill();
  await untilSilent();
  const from = await upAt();
  await stack.cli('kill-switch', 'engage', other.id);
  expect(await upAt()).toBe(from);

  await Promise.all([stack.gateway.start(), stack.addGateway('api')]);
  const message = expect.stringMatching(/may be lost.*open: EURUSD on "Main" \(hook "Channel", strategy "trend"\)\.$/);
  expect(await toldOf(from)).toMatchObject([{ message }]);
});

it('comes when MySQL was away', async () => {
  stack.databaseProxy.cut();
  await untilSilent();
  const from = await upAt();
  stack.databaseProxy.restore();
  expect(await toldOf(from)).toHaveLength(1);
});

it('does not come while another node takes alerts', async () => {
  const count = async () => (await stack.sql("SELECT id FROM notices WHERE kind = 'alerts_missed'")).length;
  const [before, from] = [await count(), await upAt()];
  await stack.gateway.kill();
  await eventually(async () => expect(Date.parse(await upAt()) - Date.parse(from)).toBeGreaterThan(5000));
  await stack.gateway.start();
  const restarted = await upAt();
  await eventually(async () => expect(await upAt()).not.toBe(restarted));
  expect(await count()).toBe(before);
});
