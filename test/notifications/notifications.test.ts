import { once } from 'node:events';
import { SMTPServer } from 'smtp-server';
import { Webhook } from 'standardwebhooks';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { BUY } from '../api/samples.js';
import { createHook } from '../hooks/hook-client.mjs';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { freePort } from '../support/ports.mjs';
import { startRecorder } from '../support/servers.mjs';

const TOKEN = '123456:secret-bot-token';
const smtpPort = await freePort();
const outside = await startRecorder({ answer: () => [200, { ok: true }] });
afterAll(() => outside.stop());
const stack = await useStack({
  env: {
    SMTP_URL: `smtp://127.0.0.1:${smtpPort}`,
    TELEGRAM_API_URL: outside.url,
    HEARTBEAT_URL: `${outside.url}/beat`,
    ALLOW_PRIVATE_ADDRESSES: '127.0.0.1/32',
    TERMINAL_DOWN_MS: 500,
  },
});

/** A workspace of its own, so that no test hears another's notices. */
async function listening() {
  const workspace = await stack.newWorkspace();
  const owner = await seedPerson(stack, { workspace: workspace.id });
  const base = `/v1/workspaces/${workspace.id}/channels`;
  const add = (fields) => bodyOf(owner.post(base, { name: 'Alarm', ...fields }));
  return {
    workspace,
    owner,
    base,
    add,
    account: await workspace.paperAccount({ name: 'Main' }),
    channels: () => bodyOf(owner.get(base)),
  };
}

async function recorder(options?) {
  const server = await startRecorder(options);
  onTestFinished(() => server.stop());
  return { ...server, events: () => server.calls.flatMap(({ text }) => JSON.parse(text).data) };
}

it('delivers by webhook and by e-mail once those are back, across a restart and a flushed Redis', async () => {
  const { add, account, channels } = await listening();
  const port = await freePort();
  const { secret } = await add({ kind: 'webhook', url: `http://127.0.0.1:${port}/in` });
  await add({ kind: 'email', to: ' Owner@Example.com ' });
  await bodyOf(account.post('/kill-switch'));
  await eventually(async () => expect((await channels()).filter(({ last_error }) => last_error)).toHaveLength(2));
  await stack.gateway.stop();
  await stack.redis.flush();

  const hook = await recorder({ port, answer: () => [hook.calls.length === 1 ? 503 : 200, {}] });
  const mails = [];
  const smtp = new SMTPServer({
    authOptional: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    onData: (stream, { envelope }, done) =>
      stream.toArray().then((parts) => done(void mails.push({ to: envelope.rcptTo[0].address, text: parts.join('') }))),
  });
  await once(smtp.listen(smtpPort, '127.0.0.1'), 'listening');
  onTestFinished(() => void smtp.close());
  await stack.gateway.start();
  await stack.ready();

  await eventually(async () => expect((await channels()).map(({ last_error }) => last_error)).toEqual([null, null]), {
    timeoutMs: 90_000,
  });
  expect(mails).toMatchObject([
    { to: 'owner@example.com', text: expect.stringContaining('Main: The kill switch was engaged') },
  ]);
  const [refused, taken] = hook.calls;
  expect([hook.calls.length, taken.headers['webhook-id']]).toEqual([2, refused.headers['webhook-id']]);
  expect(new Webhook(secret).verify(taken.text, taken.headers).data).toMatchObject([
    { type: 'kill_switch', account: account.id },
  ]);
});

it('tells of each topic, and of nothing that a channel has not asked for', async () => {
  const { workspace, owner, add, account } = await listening();
  const [all, few] = [await recorder(), await recorder()];
  await add({
    kind: 'webhook',
    url: all.url,
    topics: ['fill', 'alert', 'request', 'terminal', 'limit', 'kill_switch', 'approval'],
  });
  await add({ kind: 'webhook', url: few.url, topics: ['approval'] });
  const told = (type: string) => eventually(() => expect(all.events().map((event) => event.type)).toContain(type));

  await (await createHook(workspace, { targets: [account], notify: true })).fire('nonsense');
  await account.as((await keyOf(owner, { budget: { approval_above_lots: 0 } })).key).placeOrder(BUY);
  await account.inject('timeout_executed');
  await account.settled((await bodyOf(account.placeOrder({ ...BUY, sl: 1.09 }))).request);
  await account.setPrice('EURUSD', 1.08, 1.0801);
  await bodyOf(owner.put(`/v1/accounts/${account.id}/limits`, { daily_loss: { amount: 100 } }));
  await Promise.all(['alert_refused', 'approval_wanted', 'request_unknown', 'limit_breached', 'kill_switch'].map(told));
  await account.inject('link_down');
  await told('terminal_down');
  await account.clearFaults();
  await told('terminal_back');

  expect(
    all
      .events()
      .filter(({ type }) => type === 'fill')
      .map(({ message }) => message),
  ).toEqual(['Bought 0.1 EURUSD at 1.1001.', 'Closed 0.1 EURUSD at 1.08 by its stop loss, with a result of -201.']);
  expect(few.events()).toMatchObject([{ type: 'approval_wanted', message: expect.stringContaining('/app/approve/') }]);
});

it('tells once of a deal that reaches history long after it was made', async () => {
  const { add, account } = await listening();
  const hook = await recorder();
  const { id } = await add({ kind: 'webhook', url: hook.url, topics: ['fill'] });
  await stack.sql('UPDATE channels SET created_at = created_at - INTERVAL 2 HOUR WHERE id = ?', [id]);
  await account.inject('lag_deals', { ms: 2000 });
  await bodyOf(account.placeOrder(BUY));
  // When the lag ends, the deal is an hour old by the broker's clock.
  await account.inject('clock_shift');

  const messages = () => hook.events().map(({ message }) => message);
  await eventually(() => expect(messages()).toEqual(['Bought 0.1 EURUSD at 1.1001.']), { timeoutMs: 30_000 });
  await account.manual({ action: 'open', ...BUY, volume: 0.2 });
  await eventually(() => expect(messages().slice(1)).toEqual(['Bought 0.2 EURUSD at 1.1001.']));
});

it('folds a flood into a few messages, and a channel that hangs delays no trade', async () => {
  const { add, account } = await listening();
  const stuck = await recorder({ answer: () => new Promise(() => {}) });
  await add({ kind: 'webhook', url: stuck.url, topics: ['fill'] });
  await add({ kind: 'telegram', bot_token: `bot${TOKEN}`, chat_id: -100, topics: ['fill'] });
  await bodyOf(account.placeOrder(BUY));
  await eventually(() => expect(stuck.calls).toHaveLength(1));
  for (const { body } of await Promise.all(Array.from({ length: 40 }, () => account.placeOrder(BUY))))
    await account.settled(body.request);

  const texts = () =>
    outside.calls.filter(({ url }) => url === `/bot${TOKEN}/sendMessage`).map(({ text }) => JSON.parse(text).text);
  const fillsIn = (text: string) =>
    text.split('Bought').length - 1 + Number(/And (\d+) × fill/.exec(text)?.[1] ?? text.includes('And fill'));
  await eventually(() => expect(texts().reduce((total, text) => total + fillsIn(text), 0)).toBe(41));
  expect(texts().length).toBeLessThan(10);
});

it('sends a test, bars a private address, and shows no secret', async () => {
  const { owner, base, add, channels } = await listening();
  const test = async (fields) => bodyOf(owner.post(`${base}/${(await add(fields)).id}/test`));
  expect(await test({ kind: 'telegram', bot_token: TOKEN, chat_id: '7' })).toMatchObject({ sent: true });
  expect(await test({ kind: 'webhook', url: `http://[::1]:${await freePort()}/secret-path` })).toEqual({
    sent: false,
    message: expect.stringContaining('private'),
  });
  const shown =
    JSON.stringify([
      await channels(),
      await bodyOf(owner.get('/v1/audit')),
      await stack.sql('SELECT * FROM channels'),
    ]) + stack.logs(5000);
  expect(shown).not.toMatch(/secret-bot-token|secret-path|whsec_/);
});

it('has sent a heartbeat', () => {
  expect(outside.calls.map(({ url }) => url)).toContain('/beat');
});
