/** C1 to C6: each follower's deals against its leader's. It reads nothing that the copier stores or says. */
import { calmMs, skewMs } from './calm.mjs';
import { changesOf, copyChangesOf, heldAt, isSameSide, leaderChangesFor, otherSide } from './holdings.mjs';

/** While a leader's history trails, the copier has only the time of the position's last change to go by. */
export const AGE_SLACK_MS = 2000;
/** A terminal's lists may trail a close by this long. */
const LAG_MS = 1000;
/** A copy's close may wait for an unknown request to settle, and for a missing position to count as closed. */
export const COPY_EXIT_EXTRA_MS = 15_000;
const LEAST_COPIES = 3;
const LEAST_PART_COPIED = 0.1;

const VERDICTS = {
  C1: ['no copy is doubled', neverDoubled],
  C2: ['copies close with the leader', closesWithLeader, closesInTime],
  C3: ['no copy is late', neverLate],
  C4: ['no copy is opened when barred', neverBarred],
  C5: ["a follower's own trades are untouched", ownTradesUntouched],
  C6: ['enough was copied', enoughCopied],
};

/** As `check`, for the accounts that follow another. */
export function checkCopies(accounts) {
  const followers = accounts.filter(({ follows }) => follows).map((follower) => withChanges(follower, accounts));
  return Object.entries(VERDICTS).map(([promise, [name, ...judges]]) => {
    const verdict = { promise, name, judged: 0, violations: [] };
    for (const follower of followers) {
      const violation = (what, evidence) => verdict.violations.push({ account: follower.name, what, evidence });
      for (const judge of judges) verdict.judged += judge(follower, violation);
    }
    return verdict;
  });
}

function withChanges(follower, accounts) {
  const leader = accounts.find(({ name }) => name === follower.follows.leader);
  const led = leaderChangesFor(follower.follows, leader.books.deals);
  const copied = copyChangesOf(follower.books.deals);
  return { ...follower, led, copied, entries: accountForEntries(follower, led, copied) };
}

/**
 * Sets each entry of the copier against the leader's changes that allow it, and uses those up. An entry's comment names
 * the leader's position. What no timely change covers is `late`, `barred`, or else `beyond` the follower's share.
 */
function accountForEntries(follower, led, copied) {
  const { follows, netting } = follower;
  // A share is kept unrounded, so an add may bring the rest of a step with it.
  const allowances = led
    .filter(({ steps, isHedged }) => steps > 0 || isHedged)
    .map((change) => ({ change, steps: Math.ceil(change.share - 1e-9), bar: barOf(change, follower, copied) }));

  return copied
    .filter(({ steps, byCopier }) => steps > 0 && byCopier)
    .map((entry) => {
      const before = allowances.filter(({ change }) => change.symbol === entry.symbol && change.atMs <= entry.atMs);
      const isNamed = ({ change }) => String(change.position) === entry.label;
      const fills = before.filter((each) => isNamed(each) && each.change.steps > 0 && each.change.side === entry.side);
      // A follower that holds the net of a hedge opens lots when the leader closes one leg.
      const holdsNet = netting || before.some((each) => isNamed(each) && each.change.steps < 0);
      const legs = before.filter(({ change }) => holdsNet && change.steps < 0 && change.side === otherSide(entry.side));
      const isTimely = ({ change }) =>
        entry.sentAtMs - change.atMs <= follows.ageMs + AGE_SLACK_MS + skewMs(follower, change.atMs, entry.sentAtMs);

      let beyond = entry.steps;
      const useUp = (some) =>
        some.filter((allowance) => {
          const used = Math.min(beyond, allowance.steps);
          [beyond, allowance.steps] = [beyond - used, allowance.steps - used];
          return used > 0;
        });
      useUp([...fills, ...legs].filter((each) => isTimely(each) && !each.bar));
      const [barred] = useUp(fills.filter(isTimely));
      const [late] = useUp([...fills.toReversed(), ...(fills.length === 0 ? legs.toReversed() : [])]);
      return { entry, barred, late, beyond, fills };
    });
}

/** Why the follower may not copy this fill. */
function barOf({ steps, position, side, atMs, opener }, follower, copied) {
  const { follows, restores = [] } = follower;
  if (steps < 0) return undefined;
  const isWithin = ({ fromMs, toMs }, slackMs) => fromMs + slackMs < atMs && atMs < toMs - slackMs;
  if (follows.pauses.some((pause) => isWithin(pause, skewMs(follower, pause.fromMs, pause.toMs + follows.ageMs))))
    return 'A fill made during a pause was copied';
  const endsLink = (close) =>
    !close.byCopier &&
    close.opener.label === String(position) &&
    close.side === side &&
    close.opener.atMs >= opener.atMs &&
    close.atMs + LAG_MS < atMs &&
    // A restore forgets the copies that were opened since the backup.
    !restores.some(({ fromMs, toMs }) => fromMs <= close.atMs && close.atMs <= toMs);
  return copied.some(endsLink) ? 'A position was copied again after the follower had closed its copy' : undefined;
}

function neverDoubled({ entries }, violation) {
  for (const { entry, beyond, fills } of entries.filter((each) => each.beyond > 0)) {
    const evidence = { lotsBeyond: beyond / 100, entry, fills: fills.slice(-3).map(({ change }) => change) };
    violation("A follower opened more than its share of the leader's fills", evidence);
  }
  return entries.length;
}

function neverLate({ entries }, violation) {
  for (const { entry, late } of entries.filter((each) => each.late))
    violation('A copy was sent long past its age limit', { ageMs: entry.sentAtMs - late.change.atMs, entry, late });
  return entries.length;
}

/** Counts the fills that the follower was not to copy, and its kill switches. */
function neverBarred(follower, violation) {
  const { entries, led, copied, switches } = follower;
  for (const { entry, barred } of entries) {
    if (barred) violation(barred.bar, { entry, fill: barred.change });
    const isEngaged = ({ engagedAtMs, liftedAtMs = Infinity }) =>
      engagedAtMs < entry.sentAtMs && entry.sentAtMs < liftedAtMs;
    if (switches.some(isEngaged)) violation('A copy was sent under the kill switch', { entry });
  }
  return led.filter((change) => barOf(change, follower, copied)).length + switches.length;
}

/** Judged when the faults had ended, and again when the leader had then closed everything. Counts the copier's closes. */
function closesWithLeader({ led, copied, restedAtMs, endedAtMs }, violation) {
  for (const atMs of [restedAtMs, endedAtMs]) {
    for (const held of heldAt(atMs, copied, led).filter(({ steps, share }) => steps > share)) {
      const what = held.share === 0 ? 'is open after its leader closed' : 'holds more than its share';
      violation(`A follower ${what}`, { atMs, ...held });
    }
  }
  return copied.filter(({ steps, byCopier }) => steps < 0 && byCopier).length;
}

/** A later trade of the leader's can put a missed close right, so the end of a run alone would not show it. */
function closesInTime({ led, copied, limits, disturbances, endedAtMs }, violation) {
  for (const [nth, held] of copied.entries()) {
    const toMs = copied.find((next, index) => index > nth && isSameSide(next, held))?.atMs ?? endedAtMs;
    const changes = led.filter((change) => isSameSide(change, held) && change.atMs < toMs);
    let fromMs = held.atMs;
    for (const [index, { atMs, shareOfSide }] of changes.entries()) {
      const untilMs = changes[index + 1]?.atMs ?? toMs;
      if (untilMs <= held.atMs) continue;
      if (shareOfSide >= held.stepsOfSide) fromMs = untilMs;
      else if (calmMs(fromMs, untilMs, disturbances) > limits.exitMs + COPY_EXIT_EXTRA_MS) {
        violation('A follower held more than its share for too long', { fromMs, untilMs, held, atMs, shareOfSide });
        break;
      }
    }
  }
  return 0;
}

/** Its owner trades only by hand, and never moves the levels of a trade of their own. */
function ownTradesUntouched({ books }, violation) {
  const own = changesOf(books.deals).filter(({ opener }) => !opener.byCopier);
  for (const change of own.filter(({ byCopier }) => byCopier))
    violation("The copier traded on a follower's own position", { change });
  const positions = new Set(own.map(({ position }) => position));
  for (const position of books.levelsMoved.filter((each) => positions.has(each)))
    violation("The levels of a follower's own position were moved", { position });
  return positions.size;
}

function enoughCopied({ entries, led, copied }, violation) {
  const fills = led.filter(({ steps }) => steps > 0).length;
  const closes = copied.filter(({ steps, byCopier }) => steps < 0 && byCopier).length;
  const least = Math.max(LEAST_COPIES, Math.ceil(fills * LEAST_PART_COPIED));
  if (entries.length < least || closes === 0)
    violation('Too few copies were made to judge by', { fills, least, opened: entries.length, closes });
  return 1;
}
