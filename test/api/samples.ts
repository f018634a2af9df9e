/** Calls that would succeed, for sweeps to start from. */
import { randomUUID } from 'node:crypto';
import { createHook } from '../hooks/hook-client.mjs';
import { bodyOf } from '../support/index.js';

export const BUY = { symbol: 'EURUSD', type: 'buy', volume: 0.1 };
export const BUY_LIMIT = { ...BUY, type: 'buy_limit', price: 1.05 };
const PRICE_ALERT = { when: { symbol: 'EURUSD', above: 2 }, then: { action: 'notify' } };

/** Its leader never trades. */
async function copierTo(workspace, follower: string) {
  const { id: leader } = await workspace.paperAccount();
  const asked = { name: randomUUID(), leader, followers: [{ account: follower }] };
  return { leader, followers: asked.followers, copier: (await bodyOf(workspace.api.post('/v1/copiers', asked))).id };
}

async function notedTrade(workspace, account: string) {
  const [{ id: trade }] = (await bodyOf(workspace.api.get(`/v1/trades?account=${account}`))).items;
  const { notes } = await bodyOf(workspace.api.post(`/v1/trades/${trade}/notes`, { text: 'A note' }));
  return { trade, note: notes[0].id };
}

/**
 * An account with one of everything that a call can name. A copier takes a second account and a trade must be recorded
 * first, so with the name of an `endpoint` there is one only if that endpoint needs it.
 */
export async function furnishedAccount(workspace, workspaceId: string, endpoint?: string) {
  const needs = (endpoints: RegExp) => endpoint === undefined || endpoints.test(endpoint);
  const account = await workspace.paperAccount({ balance: 1_000_000 });
  const long = await bodyOf(account.placeOrder({ ...BUY, volume: 5 }));
  const short = await bodyOf(account.placeOrder({ ...BUY, type: 'sell' }));
  const pending = await bodyOf(account.placeOrder(BUY_LIMIT));
  // A disabled target's delivery is over at once, and trades nothing.
  const hook = await createHook(workspace, { targets: [{ account, enabled: false }] });
  const { alert } = await bodyOf(hook.fire({ action: 'open', symbol: 'EURUSD', side: 'buy' }));
  await bodyOf(account.put('/symbol-maps/FIBER', { to: 'EURUSD' }));
  // It is refused for want of a symbol, and trades nothing.
  const refused = { accounts: [account.id], symbol: 'NOTHING', side: 'buy', lots: 0.1 };
  const { instruction } = (await workspace.api.post('/v1/trades', refused)).body;
  const trigger = await bodyOf(account.post('/triggers', PRICE_ALERT));
  const names = {
    ...(needs(/copie[rs]|follower/) && (await copierTo(workspace, account.id))),
    ...(needs(/trade_note/) && (await notedTrade(workspace, account.id))),
    instruction,
    trigger: trigger.id,
    hook: hook.id,
    alert,
    accounts: [account.id],
    account: account.id,
    workspace: workspaceId,
    position: long.result.order,
    position_by: short.result.order,
    order: pending.result.order,
    request: long.request,
    key: (await bodyOf(workspace.api.get('/v1/identity'))).credential,
    email: workspace.owner,
  };
  return { account, names };
}

const VALUES = { ...BUY, side: 'buy', from: 0, to: 4e9, bid: 1.1, ask: 1.1001, kind: 'requote', scopes: ['read'] };

/** For endpoints that need one of several optional fields. */
const CHOICES = {
  add_news_event: { time: new Date(Date.now() + 86_400_000).toISOString(), currency: 'NZD' },
  set_symbol_map: { from: 'FX:EURUSD', to: 'EURUSD' },
  delete_symbol_map: { from: 'FIBER' },
  build_alert_message: { src: 'sample' },
  open_trade: { lots: 0.1 },
  create_trigger: PRICE_ALERT,
  manage_positions: { side: 'buy', sl: { pips: 400 } },
  modify_order: { price: 1.06 },
  set_position_levels: { sl: 1.05 },
  close_position: { volume: 0.01 },
  trade_paper_by_hand: BUY,
  size_order: { risk_amount: 100, sl_pips: 20 },
};

/** The refusal that a sample meets after its scope has passed, where a paper account or a key cannot go further. */
const ENDS_WITH = {
  add_hook_target: 'already_exists',
  create_copier: 'already_exists',
  add_follower: 'already_exists',
  release_owned: 'no_such_lane',
  release_managed_stops: 'no_managed_stops',
  get_new_hook_url: 'url_unavailable',
  set_account_password: 'not_mt5',
  open_stream: 'upgrade_required',
};

/** Whether a sample got past the check of its scope, and as far as it can. */
export function wentThrough(id: string, { status, body }) {
  return status < 300 || ['person_required', 'operator_required', ENDS_WITH[id]].includes(body.error ?? '');
}

/** `fields` are `{ name, required, schema }`. A field that is new to this file gets a value from its schema. */
export function sampleFields(id: string, fields, names: object) {
  const known = { ...VALUES, ...names, idempotency_key: randomUUID() };
  // No two accounts of a workspace may share a name.
  if (id === 'rename_account') Object.assign(known, { name: randomUUID() });
  const needed = fields.filter(({ name, required }) => required || name === 'workspace');
  const values = needed.map(({ name, schema }) => {
    const value = known[name] ?? schema.enum?.[0] ?? (/number|integer/.test(schema.type) ? 1 : 'x');
    return [name, schema.type === 'string' ? String(value) : value];
  });
  if (id === 'open_trade') values.push(['accounts', known.accounts ?? ['x']]);
  return { ...Object.fromEntries(values), ...CHOICES[id] };
}

/** A tool's arguments, in the form that `sampleFields` takes. */
export function fieldsOfTool({ inputSchema: { properties, required = [] } }) {
  return Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name) }));
}
