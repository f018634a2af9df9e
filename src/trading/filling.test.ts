import { expect, it } from 'vitest';
import { allowedFillings, chooseFilling } from './filling.js';
import { EXECUTIONS } from './vocabulary.js';

it.each([
  ['buy', 'market', 1, ['fok']],
  ['buy', 'market', 2, ['ioc']],
  ['sell', 'market', 7, ['fok', 'ioc']],
  ['buy', 'instant', 2, ['fok', 'ioc', 'return']],
  ['buy', 'request', 0, ['fok', 'ioc', 'return']],
  ['buy', 'exchange', 2, ['ioc', 'return']],
  ['buy', 'exchange', 0, ['return']],
  ['buy_limit', 'market', 3, ['return']],
  ['sell_stop_limit', 'market', 4, ['return', 'boc']],
  ['buy_stop', 'market', 4, ['return']],
])('a %s under %s execution with mask %d may fill by %j', (type, execution, filling_mode, fillings) => {
  const symbol = { execution_mode: EXECUTIONS.indexOf(execution), filling_mode };
  expect(allowedFillings(type, symbol)).toEqual(fillings);
  expect(chooseFilling(type, symbol)).toBe(fillings[0]);
});
