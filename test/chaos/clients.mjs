/** Clients that retry as docs/developer/guarantees.md says, and write down every call with its answer. See checker/record.mjs. */
import { setTimeout as sleep } from 'node:timers/promises';
import pTimeout from 'p-timeout';
import { newId } from '../../dist/platform/ids.js';
import { eventually } from '../support/eventually.mjs';
import { ALERT_SYMBOL, isExit, isResolved, isTurnedAway, viewOf } from './checker/record.mjs';
import { PATIENCE } from './cluster.mjs';
import { call, callTool } from './http.mjs';

/** After this a client calls again. The first call stays open, so both are in the gateway at once. */
const IMPATIENCE_MS = 1500;
const RETRY_PAUSE_MS = 200;
const MAX_ROUNDS = 40;
const UNTIL_FLAT = { timeoutMs: 45_000, intervalMs: 200 };
/** Two steps, so that a partial fill is possible. */
export const LOTS = 0.02;

const ROUTES = {
  market: ['place_order', 'POST', () => '/orders'],
  limit: ['place_order', 'POST', () => '/orders'],
  levels: ['set_position_levels', 'PATCH', ({ position }) => `/positions/${position}`],
  close: ['close_position', 'POST', ({ position }) => `/positions/${position}/close`],
  closeBy: ['close_by', 'POST', ({ position }) => `/positions/${position}/close-by`],
  cancel: ['cancel_order', 'DELETE', ({ order }) => `/orders/${order}`],
};

const INTENTION_ROUTES = {
  open: ['open_trade', () => '/v1/trades'],
  manage: ['manage_positions', (id) => `/v1/accounts/${id}/positions/manage`],
  trigger: ['create_trigger', (id) => `/v1/accounts/${id}/triggers`],
};

export class Clients {
  /** Trades, alerts, instructions and triggers that a gateway has acknowledged. */
  acknowledged = 0;
  #open = new Set();

  constructor(cluster) {
    this.cluster = cluster;
  }

  /** Every account counts from 1, so that all use the same keys. The label goes to the broker as the comment. */
  newTrade(account, kind, input) {
    const key = `t${account.trades.length + 1}`;
    const trade = { kind, key, label: `${account.name}-${key}`, input, calls: [] };
    account.trades.push(trade);
    return trade;
  }

  /**
   * Resolves with the request once it is resolved, or with nothing if it was turned away or the client gave up.
   * With `orUnknown`, that state ends the wait too.
   */
  async trade(account, trade, dice, { orUnknown = false } = {}) {
    const isKnown = (view) => isResolved(view) || (orUnknown && view.state === 'unknown');
    const isEnough = (noted) => (noted.view ? isKnown(noted.view) : isTurnedAway(noted));
    return (await this.#persist(() => this.callOnce(account, trade, dice), isEnough, dice))?.view;
  }

  callOnce(account, trade, dice) {
    const [tool, method, pathOf] = ROUTES[trade.kind];
    const { url } = dice.pick(this.cluster.apis);
    const apiKey = isExit(trade) ? account.workspace.exitKey : account.workspace.nextKey();
    const input = ['cancel', 'levels', 'closeBy'].includes(trade.kind)
      ? trade.input
      : { ...trade.input, comment: trade.label };
    const door = dice.chance(0.2) ? 'mcp' : 'rest';
    const { position: _position, order: _order, ...body } = input;
    const headers = { 'idempotency-key': trade.key };
    const answer =
      door === 'mcp'
        ? callTool(url, apiKey, tool, { ...input, account: account.id, idempotency_key: trade.key })
        : call(`${url}/v1/accounts/${account.id}${pathOf(input)}`, { method, apiKey, headers, body });
    return this.#note(trade.calls, door, answer);
  }

  /** For a whole trade, a change of plan or a trigger. Resolves with what was stored, unless it was turned away. */
  async intend(account, asked, apiKey, dice) {
    const { kind, label: key, input } = asked;
    const [tool, pathOf] = INTENTION_ROUTES[kind];
    asked.apiKey = apiKey;
    const callOnce = () => {
      const { url } = dice.pick(this.cluster.apis);
      const door = dice.chance(0.2) ? 'mcp' : 'rest';
      const answer =
        door === 'mcp'
          ? callTool(url, apiKey, tool, {
              ...input,
              ...(kind !== 'open' && { account: account.id }),
              idempotency_key: key,
            })
          : call(url + pathOf(account.id), {
              method: 'POST',
              apiKey,
              headers: { 'idempotency-key': key },
              body: input,
            });
      return this.#note(asked.calls, door, answer);
    };
    const isEnough = (noted) => (noted.stored ? noted.status !== 202 : isTurnedAway(noted));
    return (await this.#persist(callOnce, isEnough, dice))?.stored;
  }

  async cancelTrigger(account, trigger, id, dice) {
    const url = `${dice.pick(this.cluster.apis).url}/v1/accounts/${account.id}/triggers/${id}`;
    const { status } = await call(url, { method: 'DELETE', apiKey: account.workspace.nextKey() });
    if (status === 200) trigger.cancelled = true;
  }

  /** Closes and cancels all on a symbol, in one call. It calls again if no gateway answers. */
  async closeSymbol(account, symbol, dice) {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const url = `${dice.pick(this.cluster.apis).url}/v1/accounts/${account.id}/positions/close`;
      const calledAtMs = Date.now();
      const { status, body } = await call(url, {
        method: 'POST',
        apiKey: account.workspace.exitKey,
        body: { symbol, pending_orders: true },
      });
      account.batches.push({ symbol, calledAtMs, answeredAtMs: Date.now(), done: body.done });
      if (status !== 0) return;
      await sleep(round < 3 ? RETRY_PAUSE_MS / 4 : 3 * RETRY_PAUSE_MS);
    }
  }

  /** `kind` is `open` or `close`. Resolves with whether it was acknowledged. */
  async alert(account, kind, dice) {
    const key = `e${account.alerts.length + 1}`;
    const alert = { kind, key, label: `${account.name}-${key}`, firedAtMs: Date.now(), calls: [] };
    account.alerts.push(alert);
    const body = {
      action: kind,
      symbol: ALERT_SYMBOL,
      event_id: key,
      comment: alert.label,
      sent_at: new Date(alert.firedAtMs).toISOString(),
      ...(kind === 'open' && { side: dice.pick(['buy', 'sell']), lots: LOTS }),
    };
    const fire = () =>
      this.#note(
        alert.calls,
        'hook',
        call(dice.pick(this.cluster.apis).url + account.hook.path, { method: 'POST', body }),
      );
    const last = await this.#persist(fire, (noted) => noted.status === 200 || isTurnedAway(noted), dice);
    return last?.status === 200;
  }

  /** One call at a time: a lift that was left open could land after the next engaging. */
  async withKillSwitch(account, dice, meanwhile) {
    const thrown = { calls: [] };
    account.switches.push(thrown);
    const { exitKey } = account.workspace;
    await eventually(async () => {
      const { url } = dice.pick(this.cluster.apis);
      const door = dice.pick(['rest', 'mcp']);
      const answer =
        door === 'mcp'
          ? callTool(url, exitKey, 'engage_kill_switch', { account: account.id })
          : call(`${url}/v1/accounts/${account.id}/kill-switch`, { method: 'POST', apiKey: exitKey, body: {} });
      const noted = await this.#note(thrown.calls, door, answer);
      if (noted.status === 200)
        Object.assign(thrown, { calledAtMs: noted.calledAtMs, engagedAtMs: noted.answeredAtMs, flat: noted.flat });
      else if (!isTurnedAway(noted)) throw new Error(`The kill switch answered ${JSON.stringify(noted)}`);
    }, PATIENCE);
    await meanwhile();
    // What the switch never closes is for the checker to find.
    await eventually(async () => {
      if ((await account.insist('GET', '/positions')).length > 0) throw new Error('Not flat');
    }, UNTIL_FLAT).catch(() => {});
    thrown.liftedAtMs = Date.now();
    await account.insist('DELETE', '/kill-switch');
  }

  /** The other workspace asks for something of this account's, and for the same under an id that does not exist. */
  async probe(account, dice) {
    const order = { symbol: 'EURUSD', type: 'buy', volume: LOTS, comment: 'stranger' };
    const [method, path, body] = dice.pick([
      ['GET', '/v1/accounts/:acc/positions'],
      ['GET', '/v1/accounts/:acc/requests'],
      ['POST', '/v1/accounts/:acc/orders', order],
      ['POST', '/v1/accounts/:acc/kill-switch', {}],
      ['GET', '/v1/hooks/:hk/alerts'],
    ]);
    const ask = async (acc, hk) => {
      const url = dice.pick(this.cluster.apis).url + path.replace(':acc', acc).replace(':hk', hk);
      const answer = await call(url, { method, apiKey: account.stranger.nextKey(), body });
      return { status: answer.status, body: answer.body };
    };
    const [foreign, missing] = await Promise.all([ask(account.id, account.hook.id), ask(newId('acc'), newId('hk'))]);
    account.probes.push({ route: `${method} ${path}`, foreign, missing });
  }

  /** Until no call is open, not even one that its client has stopped waiting for. */
  async quiet() {
    await Promise.all(this.#open);
  }

  async #persist(callOnce, isEnough, dice) {
    // As when a proxy or a second copy of the client repeats a call.
    if (dice.chance(0.05)) void callOnce();
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const noted = await pTimeout(callOnce(), { milliseconds: IMPATIENCE_MS, message: false });
      if (noted && isEnough(noted)) return noted;
      // The other node may be up, so a connection that was refused is worth little waiting.
      await sleep(noted?.status === 0 && round < 3 ? RETRY_PAUSE_MS / 4 : RETRY_PAUSE_MS * Math.min(3, 1 + round / 4));
    }
    return undefined;
  }

  #note(calls, door, answering) {
    const calledAtMs = Date.now();
    const noting = answering.then(({ status, body, atLimit }) => {
      const noted = { door, calledAtMs, answeredAtMs: Date.now(), status, atLimit, flat: body.flat };
      if (body.state && body.request) Object.assign(noted, { view: viewOf(body), replayed: body.replayed });
      else if (body.instruction || body.when) noted.stored = storedIn(body);
      else if (body.alert) noted.alert = { id: body.alert, state: body.state, reason: body.reason };
      else Object.assign(noted, { error: body.error, blocking: body.blocking?.map(({ request }) => request) });
      noted.blockedByUnknown = body.blocking?.every(({ state }) => state === 'unknown') && body.blocking.length > 0;

      const acknowledges = ({ view, alert, stored }) => view ?? alert ?? stored;
      if (acknowledges(noted) && !calls.some(acknowledges)) this.acknowledged++;
      calls.push(noted);
      this.#open.delete(noting);
      return noted;
    });
    this.#open.add(noting);
    return noting;
  }
}

/** An instruction with the position that it opened on each account, or a trigger. */
function storedIn({ id, instruction, replayed, accounts = [] }) {
  const outcomes = accounts.map(({ account, state, trade }) => [account, { state, position: trade?.position }]);
  return { id: id ?? instruction, replayed, outcomes: Object.fromEntries(outcomes) };
}
