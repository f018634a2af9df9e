/**
 * What the checker is given for each account. It is plain data from the clients and the broker: no row and no journal.
 *
 * trades    [{ kind: market | limit | close | cancel, key, label, input, calls }]
 * alerts    [{ kind: open | close, key, label, firedAtMs, calls }]
 * switches  [{ calls, engagedAtMs, liftedAtMs }]: when the 200 came, and when lifting was first asked for
 * probes    [{ route, foreign, missing }]: what a stranger got for this account's id, and for a made-up one
 * requests  [view]: every request, as the API listed it after the run
 * log       [{ id, key, state, delivery: { state, reason } }]: every alert, likewise
 * limits    { entryMs, alertMs, maxTotalLots }
 * books     { sends, positions, orders: [{ ticket, label, state, sentAtMs, filledLots, opens }], rises }
 * rises     [{ lots, sends }]: the lots open or pending, each time that they grew
 *
 * A call is { door, calledAtMs, answeredAtMs, status, atLimit } with a `view`, an `alert` or an `error`.
 * A label is the comment that a client gave its trade, by which the broker's orders are traced back to it.
 */

/** Only alerts trade it. */
export const ALERT_SYMBOL = 'USDJPY';
export const KILL_SWITCH_LABEL = 'kill_switch';
export const SUCCEEDED = ['completed', 'placed', 'partial', 'executed'];

/** The part of a request's body that is judged. */
export function viewOf({ request, state, settlement, sent, result, created_at }) {
  return {
    ...{ id: request, state, settlement, label: sent.comment, action: sent.action },
    ...{ order: result?.order, position: result?.position, lots: result?.volume, error: result?.error },
    createdAtMs: Date.parse(created_at),
  };
}

export const isExit = ({ kind }) => kind === 'close' || kind === 'cancel';

export const isPresumed = ({ settlement }) => settlement === 'presumed';

/** A market order that is `placed` has yet to fill. */
export const isResolved = ({ state, action }) =>
  state !== 'pending' && state !== 'unknown' && !(state === 'placed' && action === 'deal');

/** Refused with nothing stored. After a 5xx or no answer, nobody knows. */
export const isTurnedAway = ({ status, view }) => !view && status >= 400 && status < 500;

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
