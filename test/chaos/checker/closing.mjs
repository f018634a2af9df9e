/** P3, P5 and P6: whether what had to be closed was closed, and how soon. Each judge returns how many cases it judged. */
import { calmMs, isCalmAt } from './calm.mjs';
import { ALERT_SYMBOL, indexBy, isExit, isResolved, isSettledByHand, SUCCEEDED } from './record.mjs';

/** The pause after a close that failed, as docs/developer/guarantees.md gives it. */
const backOffMs = (failures) => (failures === 0 ? 0 : Math.min(500 * 2 ** (failures - 1), 15_000));

const ENTRY_WAIT_MS = 10_000;

const isOpenAt = ({ fromMs, toMs }, atMs) => fromMs < atMs && toMs > atMs;

/** A look-up of the spells that are open at a moment. They are filed by the second, and the few long ones apart. */
function spellsOpenAt(spells) {
  const secondOf = (atMs) => Math.floor(atMs / 1000);
  const isLong = ({ fromMs, toMs }) => toMs - fromMs > 60_000;
  const secondsOf = (spell) =>
    Array.from({ length: secondOf(spell.toMs) - secondOf(spell.fromMs) + 1 }, (_, nth) => ({
      second: secondOf(spell.fromMs) + nth,
      spell,
    }));
  const [long, during] = [
    spells.filter(isLong),
    indexBy(spells.filter((spell) => !isLong(spell)).flatMap(secondsOf), 'second'),
  ];
  return (atMs) =>
    [...long, ...during(secondOf(atMs)).map(({ spell }) => spell)].filter((spell) => isOpenAt(spell, atMs));
}

/** The longest that something had to be closed and got no close, less the pause that its failed closes had earned. */
export function longestWaitMs({ requestsAimedAt, disturbances }, spell, fromMs, toMs) {
  const attempts = requestsAimedAt(spell.ticket)
    .filter(({ action, handedAtMs }) => action !== 'sltp' && handedAtMs > fromMs && handedAtMs < toMs)
    .map(({ handedAtMs }) => handedAtMs)
    .sort((a, b) => a - b);
  const waits = [...attempts, toMs].map(
    (atMs, nth) => calmMs(attempts[nth - 1] ?? fromMs, atMs, disturbances) - backOffMs(nth),
  );
  return Math.round(Math.max(...waits));
}

/** An entry whose order has lost its tag belongs to no lane or plan until a person has settled it. */
export function ownedFromMs({ dealsOn, requestsLabelled }, spell) {
  const entries = dealsOn(spell.ticket).flatMap(({ opens, label }) => (opens ? requestsLabelled(label) : []));
  return Math.max(spell.fromMs, ...entries.filter(isSettledByHand).map(({ settledAtMs }) => settledAtMs));
}

/** On a netting account, an alert's exit waits for an unsettled entry, as docs/trader/alerts.md says. */
function mayWaitUntilMs({ netting }, unclearEntries, fromMs) {
  const awaited = unclearEntries.filter(({ handedAtMs }) => netting && handedAtMs <= fromMs);
  return Math.min(fromMs + ENTRY_WAIT_MS, Math.max(fromMs, ...awaited.map(({ settledAtMs }) => settledAtMs ?? fromMs)));
}

export function exitsGoOut(account, violation) {
  const { trades, alerts, limits, books, disturbances, endedAtMs, requestsWithId } = account;
  let judged = 0;
  for (const exit of trades.filter(isExit)) {
    // A partial close has to wait, since the two could close twice the part.
    const heldUp = !exit.input?.volume && exit.calls.find(({ blockedByUnknown }) => blockedByUnknown);
    if (heldUp) violation('An unknown close kept a position from being closed', { call: heldUp, exit });
    const [request] = exit.calls.flatMap(({ view }) => (view ? requestsWithId(view.id) : []));
    if (!request) continue;
    if (isCalmAt(request.createdAtMs, account)) judged++;
    const waitedMs = calmMs(request.createdAtMs, request.handedAtMs ?? request.settledAtMs ?? endedAtMs, disturbances);
    if (waitedMs > limits.exitMs) violation('An exit waited too long to go out', { waitedMs, request });
  }

  const openAt = spellsOpenAt(books.spells.filter(({ symbol }) => symbol === ALERT_SYMBOL));
  const unclearEntries = alerts
    .flatMap((alert) => (isExit(alert) ? [] : account.requestsLabelled(alert.label)))
    .filter(({ settlement }) => settlement);
  for (const alert of alerts.filter(isExit)) {
    const fromMs = alert.calls.find((call) => call.alert?.state === 'accepted')?.answeredAtMs;
    for (const spell of openAt(fromMs).filter((each) => each.fromMs < alert.firedAtMs)) {
      if (isCalmAt(fromMs, account)) judged++;
      // On a netting account it leaves the lots of later alerts open.
      const toMs = Math.min(endedAtMs, spell.toMs, ...spell.reducedAtMs.filter((atMs) => atMs > alert.firedAtMs));
      const dueMs = Math.max(ownedFromMs(account, spell), mayWaitUntilMs(account, unclearEntries, fromMs));
      const waitedMs = longestWaitMs(account, spell, dueMs, toMs);
      if (waitedMs > limits.exitMs)
        violation("An alert's exit left a position open too long", { waitedMs, alert, spell });
    }
  }
  return judged;
}

export function switchCloses(account, violation) {
  const { switches, limits, books, endedAtMs } = account;
  let judged = 0;
  for (const { engagedAtMs, calledAtMs, liftedAtMs = endedAtMs } of switches.filter((each) => each.engagedAtMs)) {
    for (const spell of books.spells.filter(({ fromMs, toMs }) => toMs > calledAtMs && fromMs < liftedAtMs)) {
      judged++;
      const waitedMs = longestWaitMs(
        account,
        spell,
        Math.max(calledAtMs, spell.fromMs),
        Math.min(liftedAtMs, spell.toMs),
      );
      if (waitedMs > limits.exitMs)
        violation('The kill switch left something open too long', { waitedMs, engagedAtMs, spell });
    }
  }
  return judged;
}

export function flatIsTrue({ switches, batches, trades, books, dealsOn }, violation) {
  const openAt = spellsOpenAt(books.spells);
  const flat = switches.filter((thrown) => thrown.flat);
  for (const thrown of flat) {
    const open = openAt(thrown.engagedAtMs);
    if (open.length > 0) violation('The kill switch said "flat" with something open', { thrown, open });
  }

  const done = batches.filter((batch) => batch.done);
  const fills = trades
    .flatMap(({ calls }) => calls)
    .filter(({ view }) => view && isResolved(view) && SUCCEEDED.includes(view.state));
  const toldOf = indexBy(
    fills.map(({ view, answeredAtMs }) => ({ order: view.order, answeredAtMs })),
    'order',
  );
  for (const batch of done) {
    const wasKnown = ({ ticket }) => toldOf(ticket).some(({ answeredAtMs }) => answeredAtMs <= batch.calledAtMs);
    // The call closes the lots that it found, and leaves those that a late fill adds meanwhile.
    const isDuring = (atMs) => atMs >= batch.calledAtMs && atMs <= batch.answeredAtMs;
    const isNewerLots = ({ ticket, reducedAtMs }) =>
      reducedAtMs.some(isDuring) && dealsOn(ticket).some(({ opens, atMs }) => opens && isDuring(atMs));
    const open = openAt(batch.answeredAtMs).filter(
      (spell) => spell.symbol === batch.symbol && wasKnown(spell) && !isNewerLots(spell),
    );
    if (open.length > 0) violation('Closing a symbol said "done" with something open', { batch, open });
  }
  return flat.length + done.length;
}
