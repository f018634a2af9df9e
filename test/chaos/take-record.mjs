import { eventually } from '../support/eventually.mjs';
import { booksOf } from './books.mjs';
import { copyChangesOf, heldAt, leaderChangesFor } from './checker/holdings.mjs';
import { PLAN_SYMBOL, RIDE_SYMBOL, viewOf } from './checker/record.mjs';
import { PATIENCE } from './cluster.mjs';
import { closeAllByHand } from './copiers.mjs';
import { makeDice } from './dice.mjs';
import { call } from './http.mjs';
import { readAllPages } from './tenants.mjs';

/** A trigger whose entry was presumed lost has its outcome, although it looks for a late fill for a day. */
const UNFINISHED = `SELECT id FROM trade_requests WHERE stage IN ('queued', 'sending', 'unknown', 'accepted')
  UNION ALL SELECT id FROM deliveries WHERE finished_at IS NULL
  UNION ALL SELECT id FROM standing_triggers
    WHERE due_at IS NOT NULL AND NOT (JSON_VALUE(outcome, '$.reason') <=> 'not_executed') LIMIT 1`;

/** How long an exit may wait while no fault is at work. On a netting account, twice the patience is added. */
const EXIT_MS = 5000;

/** Lets a healed cluster settle, has the clients read everything once more, and returns what the checker takes. */
export async function takeRecord(scene, alertAgeS) {
  const { cluster, clients, copying = [], faults = [], exitMs = EXIT_MS } = scene;
  const accounts = [...scene.accounts, ...copying];
  const ended = cluster.programs.find((program) => !program.running);
  if (ended) throw new Error(`${ended.name} ended by itself:\n${ended.tail()}`);

  await Promise.all(
    accounts.map(async (account) => {
      await account.insist('DELETE', '/paper/faults');
      if (account.alerts.length > 0) await clients.alert(account, 'close', makeDice(account.name));
    }),
  );
  await clients.quiet();
  // MySQL only says when to stop waiting. What never finishes is for the checker to find, in what the API says.
  await eventually(async () => {
    if ((await cluster.sql(UNFINISHED)).length > 0) throw new Error('Not settled');
    for (const account of accounts.filter(({ instructions, triggers }) => instructions.length + triggers.length > 0)) {
      const positions = await account.insist('GET', '/positions');
      if (positions.some(({ symbol }) => [PLAN_SYMBOL, RIDE_SYMBOL].includes(symbol)))
        throw new Error('A closing time is still to come');
    }
    if ((await cluster.sql(UNFINISHED)).length > 0) throw new Error('The last close is not settled');
  }, PATIENCE).catch(() => {});

  await untilCopiersRest(cluster, copying);
  const restedAtMs = Date.now();
  await Promise.all(copying.filter(({ follows }) => !follows).map(closeAllByHand));
  await untilCopiersRest(cluster, copying);

  const records = [];
  const endedAtMs = Date.now();
  for (const account of accounts) {
    const { id, name, workspace, hook, trades, alerts, switches, batches, probes, maxTotalLots, maxRisk } = account;
    const waitMs = account.margin_mode === 'netting' ? 2 * (cluster.env.EXIT_PATIENCE_MS ?? 5000) : 0;
    const requests = (await readAllPages(workspace, `/v1/accounts/${id}/requests`, 200)).map(viewOf);
    const log = (hook ? await readAllPages(workspace, `/v1/hooks/${hook.id}/alerts`, 100) : []).map((alert) => {
      const { state, reason } = alert.outcomes[0] ?? {};
      return { id: alert.id, key: alert.event_id, state: alert.state, delivery: state && { state, reason } };
    });
    const excusing = faults.filter(({ excuses }) => excuses.includes(name));
    records.push({
      id,
      name,
      trades,
      alerts,
      instructions: account.instructions,
      triggers: account.triggers,
      moves: account.moves,
      readings: [...(await readInstructions(cluster, account)), ...(await readTriggers(account))],
      switches,
      batches,
      probes,
      requests,
      log,
      disturbances: excusing.map(spanOf),
      outages: account.outages,
      restores: faults.flatMap(({ restore }) => restore ?? []),
      clockSteps: faults.flatMap((fault) =>
        fault.gatewayStepMs ? { ...spanOf(fault), stepMs: fault.gatewayStepMs } : [],
      ),
      follows: account.follows,
      netting: account.margin_mode === 'netting',
      restedAtMs,
      endedAtMs,
      limits: {
        entryMs: cluster.env.ENTRY_DEADLINE_MS,
        alertMs: alertAgeS * 1000,
        exitMs: exitMs + waitMs,
        noticeMs: exitMs + (cluster.env.TERMINAL_DOWN_MS ?? 30_000),
        maxTotalLots,
        maxRisk,
      },
      books: booksOf(account),
    });
  }
  return records;
}

const spanOf = ({ fromMs, toMs }) => ({ fromMs, toMs });

/** A close that a copier has yet to notice is in no table, so the books say when to stop waiting. */
async function untilCopiersRest(cluster, copying) {
  const holdsTooMuch = (follower) => {
    const leader = copying.find(({ name }) => name === follower.follows.leader);
    const led = leaderChangesFor(follower.follows, booksOf(leader).deals);
    return heldAt(Infinity, copyChangesOf(booksOf(follower).deals), led).some(({ steps, share }) => steps > share);
  };
  if (copying.length === 0) return;
  await eventually(async () => {
    if (copying.some((account) => account.follows && holdsTooMuch(account))) throw new Error('A copy is to be closed');
    if ((await cluster.sql(UNFINISHED)).length > 0) throw new Error('Not settled');
  }, PATIENCE).catch(() => {});
}

/** Those that a client was told of. One that is gone is left out, for the checker to miss. */
async function readInstructions(cluster, { id: account, workspace, instructions }) {
  const readings = [];
  for (const { label, calls } of instructions) {
    for (const id of new Set(calls.flatMap(({ stored }) => stored?.id ?? []))) {
      const { status, body } = await eventually(async () => {
        const answer = await call(`${cluster.apis[0].url}/v1/instructions/${id}`, { apiKey: workspace.nextKey() });
        if (answer.status !== 200 && answer.status !== 404) throw new Error(`${id} answered ${answer.status}`);
        return answer;
      }, PATIENCE);
      if (status === 404) continue;
      const { state, reason } = body.accounts.find((each) => each.account === account);
      const [createdAtMs, finishedAtMs] = [body.created_at, body.finished_at].map(msOf);
      readings.push({ id, label, outcome: { state, reason }, createdAtMs, finishedAtMs });
    }
  }
  return readings;
}

async function readTriggers({ id, workspace }) {
  const triggers = await readAllPages(workspace, `/v1/accounts/${id}/triggers`, 100);
  return triggers.map(({ id, note, state, outcome, fired_at }) => ({
    id,
    label: note,
    state,
    outcome: outcome ?? undefined,
    firedAtMs: msOf(fired_at),
  }));
}

const msOf = (time) => (time ? Date.parse(time) : undefined);
