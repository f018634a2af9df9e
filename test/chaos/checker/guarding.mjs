/** P10, and the exit plans that it is about. Each judge returns how many cases it judged. */
import { calmMs, isCalmAt } from './calm.mjs';
import { closingWaits, entriesAskedFor } from './intentions.mjs';

/** A rung or a stop may wait for an unknown request on its position to settle. */
export const PLAN_EXTRA_MS = 15_000;

/** The rides whose position holds their own two steps and nothing else. On a netting account a late entry can join one. */
function ridesOf(account) {
  return entriesAskedFor(account).filter(({ asked: { ride }, entries }) => {
    const opening = account.dealsOn(ride?.position).filter(({ opens }) => opens);
    return opening.length > 0 && opening.every(({ order }) => order === entries[0]?.ticket);
  });
}

export function saysSo({ outages = [], disturbances, limits }, violation) {
  for (const outage of outages) {
    const { fromMs, endingAtMs, toMs, watchedUntilMs } = outage;
    // The outage itself is no excuse for keeping quiet about it.
    const others = disturbances.filter((each) => each.toMs !== toMs);
    const signs = [
      ["The account's status did not show an outage", fromMs, outage.shownAtMs, endingAtMs],
      ['No notice told of an outage', fromMs, outage.toldAtMs, endingAtMs],
      ["The account's status still showed an outage that had ended", toMs, outage.clearedAtMs, watchedUntilMs],
      ['No notice told that an outage had ended', toMs, outage.toldBackAtMs, watchedUntilMs],
    ];
    for (const [what, sinceMs, seenAtMs, lastLookMs] of signs) {
      const waitedMs = calmMs(sinceMs, seenAtMs ?? lastLookMs, others);
      if (waitedMs > limits.noticeMs) violation(what, { waitedMs, outage });
    }
  }
  return outages.filter(({ shownAtMs, toldAtMs }) => shownAtMs && toldAtMs).length;
}

/** Counts the closing times that came while the account could not trade. */
export function takesUpAgain(account, violation) {
  const { outages = [], limits } = account;
  const heldUp = closingWaits(account).filter(({ dueMs }) =>
    outages.some(({ fromMs, toMs }) => fromMs <= dueMs && dueMs <= toMs),
  );
  for (const wait of heldUp.filter(({ waitedMs }) => waitedMs > limits.exitMs))
    violation('A closing time was not taken up again after an outage', wait);
  return heldUp.length;
}

/** A rung closes its part once. Later closes belong to the closing time. */
export function rungClosesOnce(account, violation) {
  const rides = ridesOf(account);
  for (const { asked, closes } of rides) {
    const early = closes.filter(({ sentAtMs, filledLots }) => filledLots > 0 && sentAtMs < asked.ride.watchedUntilMs);
    // A close that was presumed lost is sent again, and may then fill too.
    if (early.filter(({ isOverdue }) => !isOverdue).length > 1)
      violation('A rung closed its part several times', { asked, closes });
  }
  return rides.length;
}

/** Once the price has passed them, the rung must close its part, and the stop must move to where the plan says. */
export function plansAct(account, violation) {
  const { disturbances, limits } = account;
  const rides = ridesOf(account).map(({ asked }) => asked);
  for (const asked of rides) {
    const { movedAtMs, watchedUntilMs, isDone, sl, wantedSl } = asked.ride;
    const waitedMs = calmMs(movedAtMs, watchedUntilMs, disturbances);
    if (waitedMs > limits.exitMs + PLAN_EXTRA_MS) violation('A plan did not act on its price', { waitedMs, asked });
    if (isDone && Math.abs(sl - wantedSl) > 0.005) violation('A plan moved its stop to the wrong price', { asked });
  }
  return rides.filter(({ ride }) => ride.isDone && isCalmAt(ride.movedAtMs, account)).length;
}
