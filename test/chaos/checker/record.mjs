/**
 * What the checker is given for each account. It is plain data from the clients and the broker: no row and no journal.
 *
 * trades    [{ kind: market | limit | levels | close | closeBy | cancel, key, label, input, calls }]
 * alerts    [{ kind: open | close, key, label, firedAtMs, calls }]
 * instructions [{ kind: open | manage, label, closeAtMs, closes, calls }]: `closes` is the label of the entry that it closes
 *           One with a ladder has a `ride`: { position, movedAtMs, watchedUntilMs, isDone, sl, wantedSl }
 * triggers  [{ kind: trigger, label, atMs | above | below, group, closeAtMs | closes, cancelled, calls }]
 * moves     [{ bid, calledAtMs, answeredAtMs }]: of the price that triggers watch
 * readings  [{ id, label, state, outcome: { state, reason }, createdAtMs, firedAtMs, finishedAtMs }]: both, after the run
 * switches  [{ calls, calledAtMs, engagedAtMs, flat, liftedAtMs }]: the call that got the 200, and when lifting was asked for
 * batches   [{ symbol, calledAtMs, answeredAtMs, done }]: the calls that closed a whole symbol
 * probes    [{ route, foreign, missing }]: what a stranger got for this account's id, and for a made-up one
 * requests  [view]: every request, as the API listed it after the run
 * log       [{ id, key, state, delivery: { state, reason } }]: every alert, likewise
 * limits    { entryMs, alertMs, exitMs, noticeMs, maxTotalLots, maxRisk, floor }
 * books     { sends, positions, orders: [{ ticket, position, type, label, state, sentAtMs, filledLots, opens, isOverdue }], rises, risks, spells, deals, levelsMoved }
 * deals     [{ order, position, symbol, side, lots, atMs, sentAtMs, reason, label, byCopier }]: all that traded, oldest first
 * levelsMoved [position]: those whose stop loss or take profit was ever changed
 * follows   { leader, sizing, funds, reverse, ageMs, pauses: [{ fromMs, toMs }] }: of a follower, which may be `netting`.
 *           `restedAtMs` is when the copiers had settled, before their leaders closed everything
 * rises     [{ lots, overdueLots, sends }]: the lots open or pending, each time that they grew, and those that filled past the settling time
 * risks     [{ ofOne, ofAll, worstBalance, sends }]: the largest and the total loss at the stops, and the balance with every stop hit, at each change
 * spells    [{ ticket, symbol, fromMs, toMs, reducedAtMs }]: when each position and pending order was open
 * disturbances [{ fromMs, toMs }]: when a fault may have held this account up. `endedAtMs` is when the run had settled
 * outages   [{ kind, fromMs, shownAtMs, toldAtMs, endingAtMs, toMs, clearedAtMs, toldBackAtMs, watchedUntilMs }]: when its
 *           status and a notice were first seen to tell of each, and of its end
 * restores  [{ fromMs, toMs }]: from before the backup until entries were resumed
 * clockSteps [{ fromMs, toMs, stepMs }]: when a gateway's clock was wrong
 *
 * A call is { door, calledAtMs, answeredAtMs, status, atLimit } with a `view`, an `alert`, an `error`, or the
 * instruction or trigger that it `stored`.
 * A label is the comment that a client gave its trade, by which the broker's orders are traced back to it.
 */

/** Only alerts trade it. */
export const ALERT_SYMBOL = 'USDJPY';
/** Only whole trades and triggers trade it. */
export const PLAN_SYMBOL = 'USDCHF';
/** Only the whole trades with a ladder trade it, at held prices. */
export const RIDE_SYMBOL = 'XAUUSD';
/** Never traded: its price is moved for triggers. */
export const WATCHED_SYMBOL = 'EURGBP';
export const KILL_SWITCH_LABEL = 'kill_switch';
/** Those of the closes that no client labels: the kill switch's, a repair's and a whole symbol's. */
export const SWEEP_LABELS = [KILL_SWITCH_LABEL, 'repair', ''];
export const SUCCEEDED = ['completed', 'placed', 'partial', 'executed'];
export const UNFINISHED_DELIVERIES = ['queued', 'running', 'unknown'];

/** The part of a request's body that is judged. */
export function viewOf({ request, state, settlement, sent, result, created_at, handed_at, settled_at }) {
  return {
    id: request,
    state,
    settlement,
    label: sent.comment,
    action: sent.action,
    order: result?.order,
    position: result?.position,
    lots: result?.volume,
    error: result?.error,
    price: result?.price,
    target: sent.position || sent.order,
    createdAtMs: Date.parse(created_at),
    handedAtMs: handed_at ? Date.parse(handed_at) : undefined,
    settledAtMs: settled_at ? Date.parse(settled_at) : undefined,
  };
}

export const isExit = ({ kind }) => ['close', 'closeBy', 'cancel'].includes(kind);

/** A cancel and a change of levels leave no order of their own. */
export const makesOrder = ({ action }) => action !== 'remove' && action !== 'sltp';

export const isPresumed = ({ settlement }) => settlement === 'presumed';

/** A person's word names no order. */
export const isSettledByHand = ({ settlement }) => settlement === 'operator';

/** A market order that is `placed` has yet to fill. */
export const isResolved = ({ state, action }) =>
  state !== 'pending' && state !== 'unknown' && !(state === 'placed' && action === 'deal');

/** Refused with nothing stored. After a 5xx or no answer, nobody knows. */
export const isTurnedAway = ({ status, view, stored }) => !view && !stored && status >= 400 && status < 500;

/** Calls are noted in the order of their answers. */
export const firstCallMs = ({ calls }) => Math.min(...calls.map(({ calledAtMs }) => calledAtMs));

export const viewsIn = ({ calls }) => calls.flatMap(({ view }) => view ?? []);

/** A look-up that gives the items with that value of `field`. */
export function indexBy(items, field) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(item[field])) groups.set(item[field], []);
    groups.get(item[field]).push(item);
  }
  return (value) => groups.get(value) ?? [];
}
