/** P5, P7 and P8: who was told what. */
import { isDeepStrictEqual } from 'node:util';
import { SWEEP_LABELS, isExit, isPresumed, isResolved, isSettledByHand, isTurnedAway, viewsIn } from './record.mjs';

/** As a refusal of the call, or as the reason why a request was not sent. */
const LIMITS = ['rate_limited', 'engine_busy', 'busy', 'kill_switch_engaged', 'limit_exceeded'];
const STATUSES = { pending: 202, unknown: 202, rejected: 422, not_sent: 503, not_executed: 409 };
const statusOf = ({ state, error }) => (error === 'limit_exceeded' ? 422 : (STATUSES[state] ?? 200));

/** Counts the calls that came with their key's rate limit used up, since only those put it to the test. */
export function wayOutOpen({ trades, alerts, switches, requestsWithId }, violation) {
  const entryLabels = new Set([...trades, ...alerts].filter((asked) => !isExit(asked)).map(({ label }) => label));
  const isEntry = (id) => requestsWithId(id).some(({ label }) => entryLabels.has(label));
  const exits = [...trades.filter(isExit), ...alerts.filter(isExit), ...switches];

  for (const exit of exits) {
    for (const call of exit.calls) {
      if (call.status === 429 || LIMITS.includes(call.error ?? call.view?.error))
        violation('A limit refused an exit', { call, exit });
      if (call.blocking?.some(isEntry)) violation('An entry blocked an exit', { call, exit });
    }
  }
  return exits.flatMap(({ calls }) => calls).filter(({ atLimit }) => atLimit).length;
}

/** Counts the keys that were answered more than once. */
export function oneDoor({ trades, alerts, requestsWithId, requestsLabelled, loggedUnder }, violation) {
  for (const trade of trades) {
    const answered = trade.calls.filter(({ view }) => view);
    const said = [
      ...viewsIn(trade).flatMap((view) => [view, ...requestsWithId(view.id)]),
      ...requestsLabelled(trade.label),
    ];
    const final = said.filter((view) => isResolved(view) && !isPresumed(view) && !isSettledByHand(view));
    const knownAtMs = Math.min(...answered.map(({ answeredAtMs }) => answeredAtMs));
    const isDenial = (call) =>
      call.error === 'key_reused' || (isTurnedAway(call) && call.status !== 429 && call.calledAtMs > knownAtMs);

    if (new Set(said.map(({ id }) => id)).size > 1 || answered.filter(({ replayed }) => !replayed).length > 1)
      violation('One key made several requests', { trade, said });
    else if (new Set(final.map(({ state, order, lots }) => `${state} ${order} ${lots}`)).size > 1)
      violation('A final outcome changed', { trade, final });
    if (answered.some(({ status, view }) => status !== statusOf(view)))
      violation('A status does not go with its state', { trade });
    if (trade.calls.some(isDenial)) violation('A known key was turned away', { trade });
  }

  for (const alert of alerts) {
    const accepted = loggedUnder(alert.key).filter(({ state }) => state === 'accepted');
    if (accepted.length > 1) violation('One event id was accepted twice', { alert, accepted });
    if (alert.calls.some((call) => call.alert?.reason === 'conflict'))
      violation('A repeat was taken for another message', { alert });
  }

  const answers = ({ calls }) => calls.filter(({ view, alert }) => view ?? alert).length;
  return [...trades, ...alerts].filter((asked) => answers(asked) > 1).length;
}

/** Counts the probes that were answered. */
export function isolated({ trades, alerts, instructions, triggers, probes, requests, books, follows }, violation) {
  const isAnswer = ({ status }) => status > 0 && status < 500 && status !== 429;
  const answered = probes.filter(({ foreign }) => isAnswer(foreign));
  for (const probe of answered) {
    const { foreign, missing } = probe;
    if (foreign.status !== 404 || (isAnswer(missing) && !isDeepStrictEqual(foreign, missing)))
      violation("A stranger could tell this workspace's id from a made-up one", probe);
  }

  const own = new Set([
    ...[...trades, ...alerts, ...instructions, ...triggers].map(({ label }) => label),
    ...SWEEP_LABELS,
  ]);
  // A copy's label is the ticket of the leader's position, and copies.mjs judges it.
  const isCopy = ({ label }) => follows && /^\d+$/.test(label);
  for (const found of [...books.orders, ...requests]) {
    if (!own.has(found.label) && !isCopy(found))
      violation('The account has a trade that none of its clients asked for', found);
  }
  return answered.length;
}
