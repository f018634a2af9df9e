import supertest from 'supertest';
import { eventually } from './eventually.mjs';

const ANSWER_TIMEOUT_MS = 45_000;
const UNSETTLED = ['pending', 'unknown'];

/** `get`, `post`, `put`, `patch` and `delete` below `base`. Each takes (path, body?) and returns supertest's request. */
export function apiClient(url, apiKey, base = '') {
  const verb =
    (method) =>
    (path = '', body) => {
      const request = supertest(url)[method](base + path);
      if (apiKey) request.auth(apiKey, { type: 'bearer' });
      return request.timeout(ANSWER_TIMEOUT_MS).send(body);
    };
  return Object.fromEntries(['get', 'post', 'put', 'patch', 'delete'].map((method) => [method, verb(method)]));
}

/** For a step that a test relies on rather than examines: the body, or an error that shows the answer. */
export async function bodyOf(request) {
  const { ok, status, text, body } = await request;
  if (!ok) throw new Error(`${request.method} ${request.url} answered ${status}: ${text}`);
  return body;
}

/** Trade calls return the whole response, whatever its status. Reads and paper controls return the body, or throw. */
export function accountClient(url, apiKey, id) {
  const http = apiClient(url, apiKey, `/v1/accounts/${id}`);
  const trade = (request, { key } = {}) => (key === undefined ? request : request.set('Idempotency-Key', key));
  const pricePath = (symbol) => `/paper/prices/${encodeURIComponent(symbol)}`;

  return {
    id,
    ...http,
    /** The same account through another API key. */
    as: (otherKey) => accountClient(url, otherKey, id),

    placeOrder: (order, options) => trade(http.post('/orders', order), options),
    close: (position, body = {}, options) => trade(http.post(`/positions/${position}/close`, body), options),
    positions: () => bodyOf(http.get('/positions')),
    orders: () => bodyOf(http.get('/orders')),

    /** The request, once it is neither pending nor unknown. */
    settled: (requestId, patience) =>
      eventually(async () => {
        const request = await bodyOf(http.get(`/requests/${requestId}`));
        if (UNSETTLED.includes(request.state)) throw new Error(`Not settled: ${JSON.stringify(request)}`);
        return request;
      }, patience),

    setPrice: (symbol, bid, ask) => bodyOf(http.put(pricePath(symbol), { bid, ask })),
    releasePrice: (symbol) => bodyOf(http.delete(pricePath(symbol))),
    inject: (kind, { count, ms } = {}) => bodyOf(http.post('/paper/faults', { kind, count, ms })),
    clearFaults: () => bodyOf(http.delete('/paper/faults')),
    /** A deposit, or with a negative `amount` a withdrawal; `kind` makes it a bonus or credit. */
    transfer: (body) => bodyOf(http.post('/paper/transfers', body)),
    /** Trades as a person in MT5 does. The answer names the `position`. */
    manual: (body) => bodyOf(http.post('/paper/manual', body)),
    /** Charges swap now, for one night unless told otherwise. */
    rollover: (nights) => bodyOf(http.post('/paper/rollover', { nights })),
    /** How many sends have reached the broker. */
    sends: async () => (await bodyOf(http.get('/paper'))).sends,
  };
}

/** `settings` go to POST /v1/accounts, except `prices`: the quotes to hold, as `{ SYMBOL: [bid, ask] }`. */
export async function openPaperAccount(url, apiKey, { prices, ...settings } = {}) {
  const { id } = await bodyOf(apiClient(url, apiKey).post('/v1/accounts', { driver: 'paper', ...settings }));
  const account = accountClient(url, apiKey, id);
  const held = prices ?? { [`EURUSD${settings.symbol_suffix ?? ''}`]: [1.1, 1.1001] };
  for (const [symbol, [bid, ask]] of Object.entries(held)) await account.setPrice(symbol, bid, ask);
  return account;
}
