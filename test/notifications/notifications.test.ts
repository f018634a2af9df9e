import { once } from 'node:events';
import { SMTPServer } from 'smtp-server';
import { Webhook } from 'standardwebhooks';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { BUY } from '../api/samples.js';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { freePort } from '../support/ports.mjs';
import { startRecorder } from '../support/servers.mjs';
import { listening, recorder } from './listening.js';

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
  },
});

it('delivers by webhook and by e-mail once those are back, across a restart and a flushed Redis', async () => {
  const { add, account, channels } = await listening(stack);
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
  expect(mails[0].text).toContain('Subject: Fillgate: Kill switch engaged on Main');
  expect(mails[0].text).toMatch(/engaged by the key "[^"_]+"\./);
  const [refused, taken] = hook.calls;
  expect([hook.calls.length, taken.headers['webhook-id']]).toEqual([2, refused.headers['webhook-id']]);
  expect(new Webhook(secret).verify(taken.text, taken.headers).data).toMatchObject([
    { type: 'kill_switch', account: account.id },
  ]);
});

it('folds a flood into a few messages, and a channel that hangs delays no trade', async () => {
  const { add, account } = await listening(stack);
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
    text.split('Bought').length - 1 + Number(/And \d+ more: Fill \((\d+)\)/.exec(text)?.[1] ?? 0);
  await eventually(() => expect(texts().reduce((total, text) => total + fillsIn(text), 0)).toBe(41));
  expect(texts().length).toBeLessThan(10);
});

it('sends a test, bars a private address, and shows no secret', async () => {
  const { owner, base, add, channels } = await listening(stack);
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
