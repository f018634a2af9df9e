/** Telegram's answers, from a stand-in on loopback, in the shapes that the Bot API gives them. */
import { afterAll, expect, it } from 'vitest';
import { act, see, useBrowser } from '../dashboard/browser.js';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';
import { startRecorder } from '../support/servers.mjs';

const TOKEN = '123456:secret-bot-token';
const refusal = (error_code: number, description: string, parameters?) => [
  error_code,
  { ok: false, error_code, description, parameters },
];
const upgraded = (migrate_to_chat_id: number) =>
  refusal(400, 'Bad Request: group chat was upgraded to a supergroup chat', { migrate_to_chat_id });
const flooded = (retry_after: number) => refusal(429, `Too Many Requests: retry after ${retry_after}`, { retry_after });

/** By chat. Any other takes its messages. */
const answers = new Map();
const telegram = await startRecorder({
  answer: ({ text }) => answers.get(Number(JSON.parse(text).chat_id)) ?? [200, { ok: true, result: { message_id: 1 } }],
});
afterAll(() => telegram.stop());
const sentTo = (chat: number) =>
  telegram.calls
    .map(({ text }) => JSON.parse(text))
    .filter(({ chat_id }) => Number(chat_id) === chat)
    .map(({ text }) => text);

const stack = await useStack({ env: { TELEGRAM_API_URL: telegram.url, LOG_LEVEL: 'debug' } });
const open = await useBrowser();
const NOTICE = expect.stringContaining('The kill switch was engaged');

/** A workspace of its own, with a channel to each of these chats. The helpers are for the first. */
async function listening(...chats: number[]) {
  const workspace = await stack.newWorkspace();
  const owner = await seedPerson(stack, { workspace: workspace.id });
  const base = `/v1/workspaces/${workspace.id}/channels`;
  const ids = [];
  for (const chat_id of chats)
    ids.push((await bodyOf(owner.post(base, { name: 'Alarm', kind: 'telegram', bot_token: TOKEN, chat_id }))).id);
  const [id] = ids;
  const channel = async () => (await bodyOf(owner.get(base))).find((each) => each.id === id);
  return {
    owner,
    channel,
    notify: async () => bodyOf((await workspace.paperAccount()).post('/kill-switch')),
    test: () => bodyOf(owner.post(`${base}/${id}/test`)),
    shows: (fields) => eventually(async () => expect(await channel()).toMatchObject(fields)),
    schedule: async () => {
      const [row] = await stack.sql(
        'SELECT failures, TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), due_at) AS waitS FROM channels WHERE id = ?',
        [id],
      );
      return { failures: row.failures, waitS: Number(row.waitS) };
    },
    endWait: () => stack.sql("UPDATE channels SET due_at = '2000-01-01' WHERE id = ?", [id]),
  };
}

it('follows a group that became a supergroup, loses no notice, and keeps the new chat', async () => {
  const [group, supergroup] = [-4001, -1001557912345];
  answers.set(group, upgraded(supergroup));
  const { owner, notify, test, shows } = await listening(group);
  await notify();
  await shows({ to: `chat ${supergroup}`, last_error: null, last_sent_at: expect.any(String) });
  expect(sentTo(supergroup)).toEqual([NOTICE]);

  expect(await test()).toMatchObject({ sent: true });
  expect([sentTo(group).length, sentTo(supergroup).length]).toEqual([1, 2]);
  expect((await bodyOf(owner.get('/v1/audit'))).items).toContainEqual(
    expect.objectContaining({ action: 'channel.update', details: { to: `chat ${supergroup}` } }),
  );
});

it('follows it in a test too, and keeps the new chat when that refuses', async () => {
  answers.set(-4002, upgraded(-1002)).set(-1002, refusal(403, 'Forbidden: bot was kicked from the supergroup chat'));
  const { test, channel } = await listening(-4002);
  expect(await test()).toEqual({
    sent: false,
    message: 'Telegram answered "Forbidden: bot was kicked from the supergroup chat".',
  });
  expect((await channel()).to).toBe('chat -1002');
});

it('follows one move in a try, and keeps the notice for the next', async () => {
  answers.set(-4003, upgraded(-1003)).set(-1003, upgraded(-4003));
  const { notify, test, shows } = await listening(-4003);
  expect((await test()).sent).toBe(false);
  expect([sentTo(-4003).length, sentTo(-1003).length]).toEqual([1, 1]);

  await notify();
  await shows({ last_error: expect.stringContaining('upgraded') });
  answers.delete(-1003);
  await shows({ last_error: null, last_sent_at: expect.any(String) });
});

it('waits as long as it is told, up to an hour, counts no failure, and holds up no other channel', async () => {
  answers.set(5, flooded(600));
  const { notify, shows, schedule, endWait } = await listening(5, 6);
  await notify();
  await shows({ last_error: 'Telegram answered "Too Many Requests: retry after 600". It asks for a wait of 600 s.' });
  expect(await schedule()).toEqual({ failures: 0, waitS: expect.closeTo(580, -1.7) });
  await notify();
  await eventually(() =>
    expect(
      sentTo(6)
        .join()
        .match(/engaged/g),
    ).toHaveLength(2),
  );
  expect(sentTo(5)).toHaveLength(1);

  answers.set(5, flooded(10 ** 15));
  await endWait();
  await shows({ last_error: expect.stringContaining(String(10 ** 15)) });
  expect(await schedule()).toEqual({ failures: 0, waitS: expect.closeTo(3580, -1.7) });

  answers.delete(5);
  await endWait();
  await shows({ last_error: null });
  expect(sentTo(5).slice(0, 3)).toEqual([NOTICE, NOTICE, NOTICE]);
  await eventually(() => expect(sentTo(5)).toHaveLength(4));
});

it('shows the reason over REST, in the dashboard and for a test, as text and without the token', async () => {
  answers.set(
    7,
    refusal(400, `Bad Request: chat <b>not</b> found at /bot${encodeURIComponent(TOKEN)}/ or /bot${TOKEN}/`),
  );
  const why =
    'Telegram answered "Bad Request: chat <b>not</b> found at /bot123456%3A[hidden]/ or /bot123456:[hidden]/".';
  const { owner, notify, shows, test } = await listening(7);
  await notify();
  await shows({ last_error: why });
  expect(await test()).toEqual({ sent: false, message: why });

  const page = await open(`${stack.url}/app/settings/notifications`, owner);
  const row = page.getByRole('row', { name: 'Alarm' });
  await see(row, why);
  await see(await act(row, 'Send a test'), why);
  await page.close();
});

it('says that Telegram cannot be reached, and has written the token nowhere', async () => {
  const { test } = await listening(8);
  telegram.stop();
  expect((await test()).message).toMatch(/^It could not be reached, or refused the message \(ECONN\w+\)\.$/);
  await stack.gateway.stop();
  const stored = [await stack.sql('SELECT * FROM channels'), await stack.sql('SELECT * FROM audit_entries')];
  expect(JSON.stringify(stored) + stack.logs(10_000)).not.toContain('secret-bot-token');
});
