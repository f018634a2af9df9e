import { expect, it } from 'vitest';
import { telegramFailure, webhookFailure } from './answers.js';

const TOKEN = '123456:secret-bot-token';
const refused = (status: number, description: unknown, parameters?: unknown) =>
  telegramFailure(status, { ok: false, error_code: status, description, parameters }, TOKEN);

it.each([
  [400, 'Bad Request: chat not found', { why: 'Telegram answered "Bad Request: chat not found".', isFinal: true }],
  [403, 'Forbidden: bot was blocked', { why: 'Telegram answered "Forbidden: bot was blocked".', isFinal: false }],
  [401, 'Unauthorized', { why: `Telegram answered "Unauthorized". Check the bot's token.` }],
  [404, 'Not Found', { why: `Telegram answered "Not Found". Check the bot's token.` }],
  [502, undefined, { why: 'Telegram answered "HTTP 502".', isFinal: false }],
  [200, 'Not\r\nsent\u202e', { why: 'Telegram answered "Not sent".', isFinal: false }],
])("reads Telegram's %i %j", (status, description, failure) => {
  expect(refused(status, description)).toEqual(failure);
});

it.each([200, 400, 502])("neither calls sent nor drops a message whose %i is not Telegram's", (status) => {
  expect(telegramFailure(status, undefined, TOKEN)).toEqual({ why: `The answer was not Telegram's (HTTP ${status}).` });
});

it.each([null, { retry_after: -1 }, { retry_after: 'soon' }, { migrate_to_chat_id: 'other' }])(
  'keeps the reason and backs off when the parameters are %j',
  (parameters) => {
    expect(refused(429, 'Busy', parameters)).toEqual({ why: 'Telegram answered "Busy".', isFinal: false });
  },
);

it('leaves no part of the token where it cuts a long reason', () => {
  const why = refused(400, `${'x'.repeat(125)}${TOKEN}${'x'.repeat(500)}`)?.why;
  expect(why).toBe(`Telegram answered "${'x'.repeat(125)}123456:[hidden]".`);
});

it.each([
  [429, '120', 120_000],
  [503, 'Tue, 02 Mar 2027 09:16:00 GMT', 60_000],
  [503, 'Tue, 02 Mar 2027 09:14:00 GMT', undefined],
  [429, 'soon', undefined],
  [429, null, undefined],
  [500, '120', undefined],
])("reads a webhook's %i with Retry-After %j", (status, retryAfter, waitMs) => {
  expect(webhookFailure(status, retryAfter, Date.parse('2027-03-02T09:15:00Z'))?.waitMs).toBe(waitMs);
});
