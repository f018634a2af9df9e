import { EventEmitter } from 'node:events';
import { expect, it } from 'vitest';
import { LIMITS, OVERLOADED_AT, Overload } from './overload.js';
import { OverloadMiddleware } from './overload.middleware.js';

function setUp() {
  const overload = new Overload();
  const { onArrival, onceRead } = new OverloadMiddleware(
    overload,
    new EventEmitter(),
    ({ headers }) => headers.authorization !== 'stranger',
  );
  /** The status is 0 while the credential and the body are being read, which `isRead: false` makes last. */
  const call = (path: string, authorization = 'flood', { isRead = true } = {}) => {
    const response = Object.assign(new EventEmitter(), {
      status: 0,
      end() {},
      writeHead: (status) => Object.assign(response, { status }),
    });
    const request = { method: 'POST', url: `/v1/accounts/${path}`, headers: { authorization } };
    onArrival(request, response, () => isRead && onceRead(request, response, () => (response.status = 200)));
    return response;
  };
  return { call, isOverloaded: () => overload.isOverloaded };
}

it('turns away only new orders of those who have a line, and only while the overload lasts', () => {
  const { call } = setUp();
  for (let nth = 0; nth < OVERLOADED_AT; nth++) call('a/orders', 'stranger');
  const flood = Array.from({ length: OVERLOADED_AT }, () => call('a/orders'));
  expect(
    [flood.at(-1), call('a/orders'), call('a/positions/1/close'), call('a/kill-switch')].map(({ status }) => status),
  ).toEqual([200, 503, 200, 200]);
  expect([call('b/orders').status, call('a/orders', 'owner').status]).toEqual([200, 200]);
  for (const response of flood.slice(0, 3)) response.emit('close');
  expect(call('a/orders').status).toBe(200);
});

it('counts a burst before it is read only if its sender has an order under way', () => {
  const { call, isOverloaded } = setUp();
  const burstOf = (sender: string) => {
    call('a/orders', sender);
    const burst = Array.from({ length: OVERLOADED_AT + 9 }, () => call('a/orders', sender, { isRead: false }));
    return { refused: burst.filter(({ status }) => status === 503).length, isOverloaded: isOverloaded() };
  };
  expect(burstOf('stranger')).toEqual({ refused: 0, isOverloaded: false });
  expect(burstOf('flood')).toEqual({ refused: 10, isOverloaded: true });
});

const queued = (count: number) => Array(count).fill({ stage: 'queued', exposure: 'entry' });

it('counts only waiting requests that are no exits against the limit', () => {
  const refusal = (...more) => new Overload().refuseWhenFull([...queued(LIMITS.normal.waitingPerAccount - 1), ...more]);
  expect(refusal({ stage: 'queued', exposure: 'exit' }, { stage: 'unknown', exposure: 'entry' })).toBeUndefined();
  expect(refusal({ stage: 'queued', exposure: 'neutral' }).code).toBe('engine_busy');
});

it.each(['openOrders', 'awaitedRequests'])('turns away, with too many %s, only accounts that have a line', (what) => {
  const overload = new Overload();
  overload.note(what, OVERLOADED_AT - 1);
  expect(overload.refuseWhenFull(queued(3))).toBeUndefined();
  overload.note(what, OVERLOADED_AT);
  expect(overload.refuseWhenFull(queued(3)).code).toBe('engine_busy');
  overload.note(what, 100 * OVERLOADED_AT);
  expect(overload.refuseWhenFull(queued(2))).toBeUndefined();
});
