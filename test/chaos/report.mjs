import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { calmMs } from './checker/calm.mjs';
import { changesOf } from './checker/holdings.mjs';
import { isPresumed, isSettledByHand } from './checker/record.mjs';

const VIOLATIONS_SHOWN = 3;
const MAX_EVIDENCE_CHARS = 2500;

/** What a run consisted of, as `{ name: count }`. */
export function countsOf({ accounts, faults = [], stalls, fromMs, trafficS, copyDeliveries = [] }) {
  const counts = {};
  const add = (name, count = 1) => (counts[name] = (counts[name] ?? 0) + count);
  const addEach = (names) => names.sort().forEach((name) => add(name));
  const all = (field) => accounts.flatMap((account) => account[field]);
  const asked = [...all('trades'), ...all('alerts')];
  // A trade on several accounts is in the record of each.
  const intended = [...new Set([...all('instructions'), ...all('triggers')])];
  const calls = [...asked, ...intended].flatMap((each) => each.calls);

  if (trafficS) {
    const calm = accounts.map(({ disturbances }) => calmMs(fromMs, fromMs + trafficS * 1000, disturbances) / 1000);
    add('seconds of traffic', Math.round(trafficS));
    add('times that the machine itself stalled for a second', stalls.length);
    add('seconds in which no fault excused a wait', Math.round(calm.reduce((sum, each) => sum + each) / calm.length));
  }
  add('trades and alerts acknowledged', asked.filter((each) => each.calls.some((c) => c.view ?? c.alert)).length);
  add('instructions and triggers acknowledged', intended.filter((each) => each.calls.some((c) => c.stored)).length);
  for (const { sends } of all('books')) add('sends at the brokers', sends);
  const orders = all('books').flatMap((books) => books.orders);
  add('orders whose comment was rewritten', orders.filter(({ isRewritten }) => isRewritten).length);
  add('orders filled after the settling time', orders.filter(({ isOverdue }) => isOverdue).length);
  add('ladders with a managed stop carried out', intended.filter(({ ride }) => ride?.isDone).length);
  add('faults', faults.length);
  addEach(faults.map(({ kind }) => `fault: ${kind}`));
  addEach(calls.map(({ door }) => `calls by ${door}`));
  addEach(
    calls.filter(({ error }) => error).map(({ status, error }) => `answer: ${status ? `${status} ${error}` : 'none'}`),
  );
  addEach(all('requests').map((request) => `request: ${endOf(request)}`));
  addEach(all('log').map(({ state, delivery }) => `alert: ${delivery ? delivery.state : `${state} on arrival`}`));
  // Only a trigger's reading has a state of its own.
  addEach(all('readings').map(({ state, outcome }) => (state ? `trigger: ${state}` : `instruction: ${outcome.state}`)));
  addEach(copyingIn(accounts));
  addEach(copyDeliveries.map(({ state, reason }) => `copy delivery: ${state}${reason ? `, ${reason}` : ''}`));
  return counts;
}

const endOf = (request) =>
  isPresumed(request) ? 'presumed' : isSettledByHand(request) ? 'settled by hand' : request.state;

const CLOSED_BY = {
  sl: 'by a stop or target',
  tp: 'by a stop or target',
  so: 'by a stop-out',
  close_by: 'by close-by',
};

/** A name for each thing that a leader or a follower did. */
function copyingIn(accounts) {
  const followers = accounts.filter(({ follows }) => follows);
  const leaders = accounts.filter(({ name }) => followers.some(({ follows }) => follows.leader === name));
  const changesIn = (some) => some.flatMap(({ books }) => changesOf(books.deals));
  const ofLeader = ({ steps, left, reason, order, position }) => {
    if (steps < 0) return `closed ${CLOSED_BY[reason] ?? (left > 0 ? 'in part' : 'in full')}`;
    if (left > steps) return 'added';
    // A position is named after the order that first opened it.
    return order === position ? `opened ${reason === 'client' ? 'by hand' : 'through the API'}` : 'turned round';
  };
  const ofFollower = ({ steps, byCopier, opener }) => {
    if (!opener.byCopier) return steps > 0 ? "follower's own trades" : [];
    return steps > 0 ? 'copy: opened' : `copy: closed by the ${byCopier ? 'copier' : 'follower'}`;
  };
  return [
    ...changesIn(leaders).map((change) => `leader: ${ofLeader(change)}`),
    ...changesIn(followers).flatMap(ofFollower),
    ...followers.flatMap(({ follows }) => follows.pauses.map(() => 'pauses of a follower')),
  ];
}

/** `columns` is `{ heading: counts }`. */
export function printCounts(columns) {
  const names = [...new Set(Object.values(columns).flatMap(Object.keys))];
  const group = (name) => names.findIndex((other) => other.split(':')[0] === name.split(':')[0]);
  const rows = names
    .toSorted((a, b) => group(a) - group(b) || a.localeCompare(b))
    .map((name) => {
      const cells = Object.entries(columns).map(([heading, counts]) => [heading, counts[name] ?? 0]);
      if (cells.length > 1) cells.push(['all', cells.reduce((sum, [, count]) => sum + count, 0)]);
      return [name, Object.fromEntries(cells)];
    });
  console.table(Object.fromEntries(rows));
}

/** Adds `more` to `total`. Both are `{ name: count }`. */
export function addUp(total, more) {
  for (const [name, count] of Object.entries(more)) total[name] = (total[name] ?? 0) + count;
}

/** What the cores did while the clients traded. Restarts are included. */
export function printProcessorTime(processorMs, { trades, trafficS }) {
  const all = Object.values(processorMs).reduce((sum, ms) => sum + ms, 0);
  const rows = [...Object.entries(processorMs), ['all', all]].map(([name, ms]) => [
    name,
    { 'ms for a trade': Number((ms / trades).toFixed(2)), cores: Number((ms / 1000 / trafficS).toFixed(2)) },
  ]);
  console.table(Object.fromEntries(rows));
}

/** Adds up the verdicts of one or more runs. */
export function printVerdicts(runs) {
  const rows = runs[0].map(({ promise, name }, nth) => {
    const total = (count) => runs.reduce((sum, verdicts) => sum + count(verdicts[nth]), 0);
    const [judged, violations] = [total((verdict) => verdict.judged), total((verdict) => verdict.violations.length)];
    const verdict = violations > 0 ? 'BROKEN' : judged > 0 ? 'held' : 'not put to the test';
    return [`${promise} ${name}`, { judged, violations, verdict }];
  });
  console.table(Object.fromEntries(rows));
}

export function printViolations(verdicts) {
  for (const { promise, violations } of verdicts) {
    for (const { account, what, evidence } of violations.slice(0, VIOLATIONS_SHOWN)) {
      console.log(`${promise} on ${account}: ${what}\n  ${JSON.stringify(evidence).slice(0, MAX_EVIDENCE_CHARS)}`);
    }
  }
}

/** A run cannot be repeated to the millisecond, so one that failed is kept whole. */
export function keepEvidence({ logs, ...run }, verdicts) {
  const folder = mkdtempSync(join(tmpdir(), 'fillgate-chaos-'));
  writeFileSync(join(folder, 'record.json'), JSON.stringify({ verdicts, ...run }));
  writeFileSync(join(folder, 'logs.txt'), logs);
  console.log(`The whole record and the logs are in ${folder}`);
}
