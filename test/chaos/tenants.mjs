/** The workspaces and accounts of a run, and the calls that set them up and read them. */
import { createHash, randomBytes } from 'node:crypto';
import { newId } from '../../dist/platform/ids.js';
import { eventually } from '../support/eventually.mjs';
import { seedWorkspace } from '../support/seed.mjs';
import { PATIENCE } from './cluster.mjs';
import { call } from './http.mjs';

export const BALANCE = 1e9;
const KEYS = 4000;
/** Below the rate limit. A key's first use in a minute costs a write, which a real client seldom causes. */
const CALLS_PER_KEY = 15;
const TIGHT_QUOTA = 5;
/** Two entries' worth, on accounts where three clients trade. */
const MAX_TOTAL_LOTS = 0.04;
/** The default stop lies 100 pips from an entry, and the clients ask for stops on both sides of the limit. */
const RISK_LIMITS = { max_risk_per_trade: { amount: 50 }, default_stop: { amount: 20 } };
/** The price moves between the guard's look and the fill. This is 10 pips on two entries. */
const SLIPPAGE = 4;

/**
 * The rate limit is set low, so that it bites. Exits all use `exitKey` and soon pass it; every other call takes the
 * next of many keys, and stays below it. `ownKey` gives one that no other client is using.
 */
async function openWorkspace(cluster, name) {
  const { id, key: exitKey } = await seedWorkspace(cluster, name);
  const [{ user_id, scopes }] = await cluster.sql('SELECT user_id, scopes FROM api_keys WHERE workspace_id = ?', [id]);
  const keys = Array.from({ length: KEYS }, () => `fg_${randomBytes(32).toString('hex')}`);
  const rows = keys.map((key) => {
    const hash = createHash('sha256').update(key).digest('hex');
    return [newId('key'), id, user_id, 'chaos', key.slice(-4), hash, scopes, new Date()];
  });
  await cluster.sql(
    'INSERT INTO api_keys (id, workspace_id, user_id, name, ending, hash, scopes, created_at) VALUES ?',
    [rows],
  );

  let [turn, ownTurn] = [0, 0];
  const [shared, own] = [keys.slice(0, KEYS * 0.75), keys.slice(KEYS * 0.75)];
  const nextKey = () => shared[Math.floor(turn++ / CALLS_PER_KEY) % shared.length];
  const ownKey = () => own[ownTurn++ % own.length];
  /** For a call that takes no idempotency key, and that would act again if it were repeated. */
  const tryOnce = (method, path, body) =>
    call(cluster.apis[turn % cluster.apis.length].url + path, { method, apiKey: nextKey(), body });
  /** The body, once some API node has answered with success. */
  const insist = (method, path, body) =>
    eventually(async () => {
      const answer = await tryOnce(method, path, body);
      if (answer.status >= 200 && answer.status < 300) return answer.body;
      throw new Error(`${method} ${path} answered ${answer.status}: ${JSON.stringify(answer.body)}`);
    }, PATIENCE);
  return { id, exitKey, nextKey, ownKey, tryOnce, insist };
}

/** Hosts take turns, so these strides give every host each workspace and each margin mode. */
export const marginModeOf = (nth) => ((nth + (nth >> 1) + (nth >> 2)) % 2 ? 'netting' : 'hedging');

/** From the fifth on, each has a limit that bites: on its lots or on its risk. */
const usualKind = (nth) => ({
  margin_mode: marginModeOf(nth),
  lots: nth >= 4 && nth % 2 === 0,
  risk: nth >= 4 && nth % 2 === 1,
});

/** Over two workspaces, each with a hook. The second account's hook has a quota that bites. */
export async function openAccounts(cluster, count, alertAgeS, { kindOf = usualKind } = {}) {
  const workspaces = [await openWorkspace(cluster, 'First'), await openWorkspace(cluster, 'Second')];
  const accounts = [];
  for (let nth = 0; nth < count; nth++) {
    const workspace = workspaces[(nth >> 1) % 2];
    const account = await openAccount(cluster, { name: `a${nth}`, workspace, ...kindOf(nth) });
    const hook = await workspace.insist('POST', '/v1/hooks', {
      name: 'Chaos',
      targets: [{ account: account.id }],
      repeatWindowS: 0,
      maxAgeS: alertAgeS,
      quota: nth === 1 ? TIGHT_QUOTA : 1_000_000,
    });
    const stranger = workspaces.find((other) => other !== workspace);
    accounts.push({ ...account, stranger, hook: { id: hook.id, path: new URL(hook.url).pathname } });
  }
  return accounts;
}

export async function openAccount(cluster, { name, workspace, margin_mode, lots, risk, balance = BALANCE }) {
  const { id, host } = await workspace.insist('POST', '/v1/accounts', { driver: 'paper', balance, margin_mode });
  const maxTotalLots = lots ? MAX_TOTAL_LOTS : undefined;
  if (maxTotalLots) await workspace.insist('PUT', `/v1/accounts/${id}/limits`, { max_total_lots: maxTotalLots });
  if (risk) await workspace.insist('PUT', `/v1/accounts/${id}/limits`, RISK_LIMITS);
  return {
    maxTotalLots,
    maxRisk: risk ? RISK_LIMITS.max_risk_per_trade.amount + SLIPPAGE : undefined,
    margin_mode,
    id,
    name,
    workspace,
    host: cluster.hosts.find((each) => each.name === host),
    insist: (method, path, body) => workspace.insist(method, `/v1/accounts/${id}${path}`, body),
    tryOnce: (method, path, body) => workspace.tryOnce(method, `/v1/accounts/${id}${path}`, body),
    trades: [],
    alerts: [],
    instructions: [],
    triggers: [],
    moves: [],
    switches: [],
    batches: [],
    probes: [],
    outages: [],
  };
}

export async function readAllPages(workspace, path, limit) {
  const items = [];
  for (let before = ''; before !== null;) {
    const page = await workspace.insist('GET', `${path}?limit=${limit}${before && `&before=${before}`}`);
    items.push(...page.items);
    before = page.next;
  }
  return items;
}
