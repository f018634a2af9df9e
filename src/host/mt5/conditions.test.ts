import { describe as group, expect, it } from 'vitest';
import { conditionsOf, describe } from './conditions.js';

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
