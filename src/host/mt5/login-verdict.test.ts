import { expect, it } from 'vitest';
import { isFinal } from './conditions.js';
import { judgeLogin, traceLogin } from './login-verdict.js';
import { parseLog } from './terminal-log.js';

const refusal = (server: string, reason: string) => `'123': authorization on ${server} failed (${reason})`;
const STARTED = 'MetaTrader 5 x64 build 5735 started for MetaQuotes Ltd.';
const REJECTED = refusal('Broker-Demo', 'Invalid account');
const FALLBACK = refusal('MetaQuotes-Demo', 'Invalid account');
const NO_SERVER = "'123': no connection to Broker-Demo";
const AUTHORIZED = "'123': authorized on Broker-Demo through Access Server 1";

it.each([
  [[], 'none'],
  [[STARTED], 'started'],
  [[STARTED, NO_SERVER], 'no_server'],
  [[STARTED, REJECTED, NO_SERVER, STARTED], 'rejected'],
  [[REJECTED, AUTHORIZED], 'authorized'],
  [[AUTHORIZED, REJECTED.replace('123', '456')], 'authorized'],
  [[refusal('Broker-Demo', 'Service is not available')], 'unavailable'],
  [[refusal('Broker-Demo', 'Common error')], 'unavailable'],
  [[STARTED, FALLBACK], 'other_server'],
])('a login that logged %j is traced as %s', (lines, trace) => {
  expect(traceLogin(lines, { login: '123', server: 'broker-demo' })).toBe(trace);
});

it.each([
  ['MetaQuotes-Demo', FALLBACK, 'rejected'],
  ['mt5.example:443', REJECTED, 'rejected'],
  ['mt5.example:443', FALLBACK, 'other_server'],
  ['Broker (Pty) Live 2', refusal('Broker (Pty) Live 2', 'Invalid account'), 'rejected'],
])('on %s, %j is traced as %s', (server, line, trace) => {
  expect(traceLogin([line], { login: '123', server })).toBe(trace);
});

it.each([
  [{ trace: 'started' }, undefined],
  [{ trace: 'no_server', reachedBefore: true }, undefined],
  [{ trace: 'rejected', reachedBefore: true }, 'wrong_password, final'],
  [{ trace: 'other_server' }, 'server_unknown, final'],
  [{ trace: 'other_server', reachedBefore: true }, 'server_forgotten'],
  [{ trace: 'unavailable', authFailed: true, unlisted: true }, 'login_unavailable'],
  [{ authFailed: true }, 'login_unexplained'],
  [{ authFailed: true, unlisted: true }, 'server_not_reached'],
  [{ trace: 'no_server' }, 'server_not_reached'],
  [{ trace: 'no_server', reachedBefore: true, authFailed: true }, 'broker_link_down'],
  [{ outOfTime: true, reachedBefore: true }, 'not_answering'],
  [{ outOfTime: true, trace: 'started' }, 'server_not_reached'],
  [{ outOfTime: true }, 'login_unknown'],
])('a login with the evidence %j ends as %s', (evidence, expected) => {
  const none = { trace: 'none', authFailed: false, unlisted: false, reachedBefore: false, outOfTime: false };
  const verdict = judgeLogin({ ...none, ...evidence });
  expect(verdict && isFinal(verdict) ? `${verdict}, final` : verdict).toBe(expected);
});

it('reads a log in local time, and keeps its odd lines', () => {
  const atMs = new Date(2026, 2, 9, 8, 7, 6, 5).getTime();
  expect(parseLog('20260309.log', `KO\t0\t08:07:06.005\tNetwork\t${REJECTED}\r\nwrapped\r\n`)).toEqual([
    { atMs, source: 'terminal', text: `Network\t${REJECTED}` },
    { atMs, source: 'terminal', text: 'wrapped' },
  ]);
});
