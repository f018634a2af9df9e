/** For tests of what is logged, rather than of what is traded. */
import { bodyOf } from '../support/index.js';

export const BUY = { action: 'open', symbol: 'FX:EURUSD', side: 'buy', lots: 0.1 };

/** Their entries are refused on arrival, so those deliveries are over at once. */
export const disabledTargets = (first, second) => [
  { account: first, shortName: 'Main', enabled: false },
  { account: second, shortName: 'Prop 1', enabled: false },
];

export const ago = (seconds: number) => new Date(Date.now() - seconds * 1000).toISOString();
export const fired = (hook, message) => bodyOf(hook.fire(message));
export const logOf = async (hook, filter = {}) => (await bodyOf(hook.get('/alerts').query(filter))).items;
export const jobOf = async (stack, { alert }) =>
  JSON.parse((await stack.sql('SELECT job FROM deliveries WHERE instruction_id = ?', [alert]))[0].job);
