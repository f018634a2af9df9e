import { describe as group, expect, it } from 'vitest';
import { conditionsOf, describe, judgeLogin, traceLogin } from './conditions.js';
import { parseLog } from './terminal-log.js';

const EXPECTED = { login: '123', server: 'Broker-Demo' };
const status = (terminal = {}, account = {}) => ({
  terminal: { connected: true, trade_allowed: true, tradeapi_disabled: false, ...terminal },
  account: { ...EXPECTED, trade_allowed: true, trade_expert: true, ...account },
});

group('the status', () => {
  it('names every bar that holds', () => {
    const barred = status({ trade_allowed: false, tradeapi_disabled: true }, { trade_allowed: false });
    const causes = ['algo_trading_off', 'python_api_off', 'investor_password'];
    expect(describe(conditionsOf(barred, EXPECTED))).toMatchObject({ status: 'connected', causes });
    expect(describe(conditionsOf(status(), EXPECTED))).toEqual({ status: 'connected', detail: null });
  });

  it.each([
    [{ login: '124' }, EXPECTED, 'wrong_account'],
    [{ server: 'Broker-Live' }, EXPECTED, 'wrong_account'],
    [{}, { login: '0123', server: 'broker-demo' }, 'ready'],
    [{}, { login: '123', server: 'mt5.example:443' }, 'ready'],
    [{ login: '124' }, { login: '123', server: 'mt5.example:443' }, 'wrong_account'],
  ])('of %j, where %j is expected, is %s', (shown, expected, condition) => {
    expect(conditionsOf(status({}, shown), expected)).toEqual([condition]);
  });
});

group('a login', () => {
  const STARTED = 'MetaTrader 5 x64 build 5735 started for MetaQuotes Ltd.';
  const REJECTED = "'123': authorization on Broker-Demo failed (Invalid account)";
  const NO_SERVER = "'123': no connection to Broker-Demo";
  const AUTHORIZED = "'123': authorized on Broker-Demo through Access Server 1";

  it.each([
    [[], 'none'],
    [[STARTED], 'started'],
    [[STARTED, NO_SERVER], 'no_server'],
    [[STARTED, REJECTED, NO_SERVER, STARTED], 'rejected'],
    [[REJECTED, AUTHORIZED], 'authorized'],
    [[AUTHORIZED, REJECTED.replace('123', '456')], 'authorized'],
  ])('that logged %j is traced as %s', (lines, trace) => expect(traceLogin(lines, '123')).toBe(trace));

  it.each([
    [{ trace: 'started' }, undefined],
    [{ trace: 'rejected', reachedBefore: true }, 'wrong_password'],
    [{ authFailed: true }, 'wrong_password'],
    [{ authFailed: true, unlisted: true }, 'server_not_found'],
    [{ trace: 'no_server' }, 'server_not_found'],
    [{ trace: 'no_server', reachedBefore: true }, undefined],
    [{ trace: 'no_server', reachedBefore: true, authFailed: true }, 'broker_link_down'],
    [{ outOfTime: true, reachedBefore: true }, 'not_answering'],
    [{ outOfTime: true, trace: 'started' }, 'server_not_found'],
    [{ outOfTime: true }, 'login_unknown'],
  ])('with the evidence %j ends as %s', (evidence, verdict) => {
    const none = { trace: 'none', authFailed: false, unlisted: false, reachedBefore: false, outOfTime: false };
    expect(judgeLogin({ ...none, ...evidence })).toBe(verdict);
  });

  it('is read from a log in local time, whose odd lines are kept', () => {
    const atMs = new Date(2026, 2, 9, 8, 7, 6, 5).getTime();
    expect(parseLog('20260309.log', `KO\t0\t08:07:06.005\tNetwork\t${REJECTED}\r\nwrapped\r\n`)).toEqual([
      { atMs, source: 'terminal', text: `Network\t${REJECTED}` },
      { atMs, source: 'terminal', text: 'wrapped' },
    ]);
  });
});
