/** For the tests of the 19 operations that Pipsocket's clients call. `send` also holds every answer to its OpenAPI schema. */
import { expect } from 'vitest';
import { useStack } from '../support/index.js';
import { loadApi } from './openapi.js';

export const stack = await useStack();
export const api = await loadApi(stack.url);

export const [NUMBER, TEXT] = [expect.any(Number), expect.any(String)];
export const RECENT = expect.toSatisfy(
  (iso) => /Z$/.test(iso) && Math.abs(Date.parse(iso) - Date.now()) < 600_000,
  'now',
);
export const ALL_TIME = { from: 0, to: 4e9 };
export const SWITCH_OFF = { engaged: false, since: null, deviation: null };
export const UNUSED = {
  symbol: '',
  type: 'buy',
  volume: 0,
  price: 0,
  stoplimit: 0,
  sl: 0,
  tp: 0,
  deviation: 0,
  type_filling: 'fok',
  type_time: 'gtc',
  expiration: 0,
  order: 0,
  position: 0,
  position_by: 0,
  magic: 0,
  comment: '',
};

export async function open(settings?: object) {
  const account = await stack.paperAccount(settings);
  const call = (id: string, fields?: object) => api.send(stack.key, id, { account: account.id, ...fields });
  const ok = async (id: string, fields?: object) => {
    const { status, body } = await call(id, fields);
    expect(status, JSON.stringify(body)).toBe(200);
    return body;
  };
  const ticketOf = async (order: object) => (await ok('place_order', order)).result.order;
  return { account, call, ok, ticketOf };
}

/** The paper broker's clock is two or three hours ahead. */
export const expectBrokerTime = (brokerMs: number, iso: string) =>
  expect([2, 3]).toContain((brokerMs - Date.parse(iso)) / 36e5);
