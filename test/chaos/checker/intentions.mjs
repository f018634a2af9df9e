/** The promises as they apply to whole trades, closing times and triggers. Each judge returns how many cases it judged. */
import { isCalmAt, skewMs } from './calm.mjs';
import { longestWaitMs, ownedFromMs } from './closing.mjs';
import { PLAN_SYMBOL, RIDE_SYMBOL, UNFINISHED_DELIVERIES, firstCallMs, isTurnedAway } from './record.mjs';
import { STAMP_SLACK_MS } from './timing.mjs';

/** A price that was last seen longer ago than this may have crossed at any time, and opens nothing. */
const MAX_GAP_MS = 10_000;
/** The outcomes that say "not opened" of an entry that may be in the books: a presumed one, and one closed again. */
const HEDGED_REASONS = ['not_executed', 'stops_not_set'];

const answersTo = ({ calls }) => calls.filter(({ stored }) => stored);
const acknowledgedAtMs = (asked) => Math.min(...answersTo(asked).map(({ answeredAtMs }) => answeredAtMs));
const hasFired = ({ state }) => state === 'fired' || state === 'firing';

/** The trades and triggers that open a position, each with its orders and, if it was stored, its last reading. */
export function entriesAskedFor({ instructions, triggers, ordersLabelled, readingsLabelled }) {
  return [...instructions, ...triggers]
    .filter(({ closes }) => !closes)
    .map((asked) => {
      const orders = ordersLabelled(asked.label);
      const [entries, closes] = ['buy', 'sell'].map((side) => orders.filter(({ type }) => type === side));
      return { asked, entries, closes, reading: readingsLabelled(asked.label)[0] };
    });
}

export function actsOnce(account, violation) {
  const groups = new Map();
  const all = entriesAskedFor(account);
  for (const { asked, entries, closes, reading } of all) {
    if (entries.length > 1) violation('One trade or trigger opened several times', { asked, entries });
    if (closes.some(({ opens, isOverdue }) => opens && !isOverdue))
      violation("A plan's close opened a position", { asked, closes });
    if (asked.group && (entries.length > 0 || (reading && hasFired(reading))))
      groups.set(asked.group, [...(groups.get(asked.group) ?? []), { asked, reading, entries }]);
  }
  for (const fired of groups.values()) if (fired.length > 1) violation('Several triggers of a group fired', { fired });
  return all.filter(({ entries }) => entries.length > 0).length;
}

export function reachesOutcome({ instructions, triggers, books, readingsLabelled }, violation) {
  const taken = [...instructions, ...triggers].filter((asked) => answersTo(asked).length > 0);
  for (const asked of taken) {
    const readings = readingsLabelled(asked.label);
    if (answersTo(asked).some(({ stored }) => !readings.some(({ id }) => id === stored.id)))
      violation('An instruction or a trigger is gone', { asked, readings });
    for (const reading of readings) {
      const isOpenEnded = ['waiting', 'firing'].includes(reading.state) || (hasFired(reading) && !reading.outcome);
      if (isOpenEnded || UNFINISHED_DELIVERIES.includes(reading.outcome?.state))
        violation('An instruction or a trigger has no outcome', { asked, reading });
      if (asked.kind === 'trigger' && asked.closes && !hasFired(reading))
        violation('A timed exit did not fire', { asked, reading });
    }
  }
  const left = books.positions.filter(({ symbol }) => symbol === PLAN_SYMBOL || symbol === RIDE_SYMBOL);
  if (left.length > 0) violation('A position outlived its closing time', { left });
  return taken.length;
}

export function actsAsTold(account, violation) {
  const all = entriesAskedFor(account);
  for (const { asked, entries, closes, reading } of all) {
    const { state, reason } = reading?.outcome ?? {};
    const isJudged = reading && !UNFINISHED_DELIVERIES.includes(state) && !HEDGED_REASONS.includes(reason);
    const saysOpened = state === 'done' || state === 'partial';
    if (isJudged && saysOpened !== entries.some(({ filledLots }) => filledLots > 0))
      violation("The books do not bear out a trade's or a trigger's outcome", { asked, reading, entries });
    if (entries.length > 0 && (asked.cancelled || asked.calls.every(isTurnedAway)))
      violation('What was cancelled or turned away made an order', { asked, entries });

    // A ride's rung may be passed by the next ride's price too, if its entry came late.
    const earliestMs = Math.min(
      asked.closeAtMs,
      asked.ride?.fromMs ?? Infinity,
      ...exitsOf(asked, account).map(timeOf),
    );
    const isEarly = ({ sentAtMs }) => sentAtMs + skewMs(account, firstCallMs(asked), sentAtMs) < earliestMs;
    if (reason !== 'stops_not_set' && closes.some(isEarly))
      violation('A position was closed before its time', { asked, closes });
  }
  for (const trigger of account.triggers) {
    const [reading] = account.readingsLabelled(trigger.label);
    const actedMs = Math.min(
      reading?.firedAtMs ?? Infinity,
      ...account.ordersLabelled(trigger.label).map(({ sentAtMs }) => sentAtMs),
    );
    const latestMs = actedMs + skewMs(account, firstCallMs(trigger), trigger.closeAtMs ?? trigger.atMs);
    if (actedMs < Infinity && !(metAtMs(trigger, latestMs, account) <= latestMs))
      violation('A trigger fired although its condition was not met', { trigger, reading });
  }
  return all.length;
}

const timeOf = ({ atMs, closeAtMs }) => atMs ?? closeAtMs;

/** The calls and triggers that were to close this entry's position sooner. */
const exitsOf = ({ label }, { exitsOfLabel }) => exitsOfLabel(label);

/** The last move of the watched price that met the trigger and was asked for by `byMs`. */
function meetingMove({ above = Infinity, below = -Infinity }, byMs, { moves }) {
  return moves.findLast(({ bid, calledAtMs }) => (bid >= above || bid <= below) && calledAtMs <= byMs);
}

const metAtMs = (trigger, byMs, account) => trigger.atMs ?? meetingMove(trigger, byMs, account)?.calledAtMs;

export function opensInTime(account, violation) {
  let judged = 0;
  for (const { asked, entries, reading } of entriesAskedFor(account)) {
    for (const order of entries) {
      judged++;
      const deadlineMs = Math.min(asked.closeAtMs, momentOf(asked, reading, order, account) + account.limits.entryMs);
      const lateMs = order.sentAtMs - deadlineMs;
      if (lateMs > STAMP_SLACK_MS + skewMs(account, firstCallMs(asked), order.sentAtMs))
        violation(`A trade or a trigger opened ${lateMs} ms too late`, { asked, reading, order });
    }
  }
  return judged;
}

/** The latest moment from which an entry's deadline can count: what the gateway says, unless the clients know better. */
function momentOf(asked, reading, order, account) {
  if (asked.kind === 'open') return Math.min(reading?.createdAtMs ?? Infinity, acknowledgedAtMs(asked));
  if (asked.atMs) return asked.atMs;
  const movedAtMs = meetingMove(asked, order.sentAtMs, account)?.answeredAtMs ?? Infinity;
  return Math.min(reading?.firedAtMs ?? Infinity, movedAtMs + MAX_GAP_MS);
}

export function closesOnTime(account, violation) {
  const waits = closingWaits(account);
  for (const wait of waits.filter(({ waitedMs }) => waitedMs > account.limits.exitMs))
    violation('A closing time left a position open too long', wait);
  return waits.filter(({ dueMs }) => isCalmAt(dueMs, account)).length;
}

/** For each position that was open at its closing time, the longest that it then waited for a close. */
export function closingWaits(account) {
  const { spellsWithTicket, endedAtMs, readingsLabelled } = account;
  const wasSet = (exit) => exit.kind === 'trigger' || readingsLabelled(exit.label)[0]?.outcome?.state === 'done';
  const setAtMs = (exit) => Math.max(acknowledgedAtMs(exit), readingsLabelled(exit.label)[0]?.finishedAtMs ?? 0);
  const waits = [];
  for (const { asked, entries } of entriesAskedFor(account)) {
    const soonerMs = exitsOf(asked, account)
      .filter(wasSet)
      .map((exit) => Math.max(timeOf(exit), setAtMs(exit)));
    const dueMs = Math.min(asked.closeAtMs, ...soonerMs);
    const spell = spellsWithTicket(entries[0]?.position).find(({ toMs }) => toMs >= dueMs);
    if (!spell) continue;
    const waitedMs = longestWaitMs(
      account,
      spell,
      Math.max(dueMs, ownedFromMs(account, spell)),
      Math.min(spell.toMs, endedAtMs),
    );
    waits.push({ waitedMs, dueMs, asked, spell });
  }
  return waits;
}

export function opensNothingUnderSwitch(account, violation) {
  const all = entriesAskedFor(account);
  for (const { engagedAtMs, liftedAtMs = Infinity } of account.switches) {
    for (const { asked, entries } of all) {
      if (entries.some(({ sentAtMs }) => sentAtMs > engagedAtMs && sentAtMs < liftedAtMs))
        violation('A trade or a trigger opened under the kill switch', { engagedAtMs, liftedAtMs, asked, entries });
    }
  }
  // `killSwitchHolds` has counted the switches.
  return 0;
}

/** Counts the keys that were answered more than once. */
export function storedOnce({ instructions, triggers, readingsLabelled }, violation) {
  const all = [...instructions, ...triggers];
  for (const asked of all) {
    const answers = answersTo(asked).map(({ stored }) => stored);
    const ids = new Set([...answers, ...readingsLabelled(asked.label)].map(({ id }) => id));
    if (ids.size > 1 || answers.filter(({ replayed }) => !replayed).length > 1)
      violation('One key made several instructions or triggers', { asked });
    const isDenial = (call) => isTurnedAway(call) && call.status !== 429 && call.calledAtMs > acknowledgedAtMs(asked);
    if (asked.calls.some((call) => call.error === 'key_reused' || isDenial(call)))
      violation("An instruction's or a trigger's key was turned away", { asked });
  }
  return all.filter((asked) => answersTo(asked).length > 1).length;
}
