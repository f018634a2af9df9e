/** What a leader and its follower held, worked out from their deals alone. Lots are counted in hundredths, as `steps`. */

/** Covers what trading does to the ratio of two balances of a billion, and floating point. */
const RATIO_TOLERANCE = 1e-4;

export const otherSide = (side) => (side === 'buy' ? 'sell' : 'buy');

/**
 * Each deal as what it took off its position (`steps` below 0) and what it added. A reversal does both.
 * `side` is the position's, `opener` is the deal that opened it on that side, and `left` is what it then holds.
 */
export function changesOf(deals) {
  const held = new Map();
  return deals.flatMap((deal) => {
    const before = held.get(deal.position) ?? { left: 0 };
    const steps = Math.round(deal.lots * 100);
    const closed = before.side === deal.side ? 0 : Math.min(steps, before.left);
    const changes = closed > 0 ? [{ ...deal, ...pick(before), steps: -closed, left: before.left - closed }] : [];
    if (steps > closed) {
      const kept = before.left - closed;
      const opener = kept > 0 ? before.opener : deal;
      changes.push({ ...deal, opener, steps: steps - closed, left: kept + steps - closed });
    }
    held.set(deal.position, changes.at(-1));
    return changes;
  });
}

const pick = ({ side, opener }) => ({ side, opener });

/**
 * The leader's changes on the follower's side. `share` is the follower's part of the change, and `shareOfSide` its part
 * of all that the leader then holds on that symbol and side. `isHedged` says that the other side is open too.
 */
export function leaderChangesFor({ sizing: { mode, multiplier }, funds, reverse }, deals) {
  const ratio = multiplier * (mode === 'lots' ? 1 : funds * (1 + RATIO_TOLERANCE));
  const [orders, open] = [new Map(), new Map()];
  return changesOf(deals).map((change) => {
    const { position, symbol, order, steps, left } = change;
    const side = reverse ? otherSide(change.side) : change.side;
    const earlier = orders.get(`${position} ${side}`) ?? [];
    const isNewOrder = steps > 0 && !earlier.includes(order);
    orders.set(`${position} ${side}`, isNewOrder ? [...earlier, order] : earlier);

    // A fixed size is taken for each order, from what is left of it when it is seen. So a partial close bounds nothing.
    const fixed = (count) => count * Math.round(multiplier * 100);
    const whole = fixed(earlier.length + Number(isNewOrder));
    const share = mode !== 'fixed' ? Math.abs(steps) * ratio : steps > 0 ? fixed(Number(isNewOrder)) : whole;
    if (left === 0) open.delete(position);
    else open.set(position, { symbol, side, share: mode === 'fixed' ? whole : left * ratio });

    const onSide = (wanted) => [...open.values()].filter((each) => each.symbol === symbol && each.side === wanted);
    const shareOfSide = onSide(side).reduce((total, each) => total + each.share, 0);
    return { ...change, side, share, shareOfSide, isHedged: onSide(otherSide(side)).length > 0 };
  });
}

/** The changes of a follower's copies, with the `stepsOfSide` that they then hold on that symbol and side. */
export function copyChangesOf(deals) {
  const totals = new Map();
  return changesOf(deals)
    .filter(({ opener }) => opener.byCopier)
    .map((change) => {
      const key = `${change.symbol} ${change.side}`;
      totals.set(key, (totals.get(key) ?? 0) + change.steps);
      return { ...change, stepsOfSide: totals.get(key) };
    });
}

export const isSameSide = (one, other) => one.symbol === other.symbol && one.side === other.side;

/** For each symbol and side on which the follower held copies at that moment, their steps and its share. */
export function heldAt(atMs, copyChanges, leaderChanges) {
  const latest = new Map();
  for (const change of copyChanges) if (change.atMs <= atMs) latest.set(`${change.symbol} ${change.side}`, change);
  return [...latest.values()]
    .filter(({ stepsOfSide }) => stepsOfSide > 0)
    .map(({ symbol, side, stepsOfSide: steps }) => {
      const last = leaderChanges.findLast((change) => change.atMs <= atMs && isSameSide(change, { symbol, side }));
      return { symbol, side, steps, share: last?.shareOfSide ?? 0 };
    });
}
