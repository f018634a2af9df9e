/** P1 to P3: what was said, against what the broker did. Each judge returns how many cases it judged. */
import {
  ALERT_SYMBOL,
  SUCCEEDED,
  SWEEP_LABELS,
  UNFINISHED_DELIVERIES,
  isExit,
  isPresumed,
  isResolved,
  isSettledByHand,
  isTurnedAway,
  makesOrder,
  viewsIn,
} from './record.mjs';

/** The states that rest on the broker's own answer to a send. */
const ANSWERED = ['completed', 'placed', 'partial', 'rejected'];

const isFilled = ({ filledLots }) => filledLots > 0;

/**
 * On a netting account, an `open` that overtakes the `close` of the other side only closes the old position. That
 * `close` then opens the lots under the `open`'s label, and makes no order of its own.
 */
function isReopening(open, orders, { alerts, loggedUnder, ordersLabelled }) {
  const [first, second, ...more] = orders.toSorted((a, b) => a.sentAtMs - b.sentAtMs);
  if (open.kind !== 'open' || more.length > 0 || first.opens || second.filledLots > first.filledLots) return false;
  const idOf = ({ key }) => loggedUnder(key).find(({ state }) => state === 'accepted')?.id;
  const wasOvertaken = (close) => close.firedAtMs <= open.firedAtMs && idOf(close) > idOf(open);
  return alerts.some((close) => isExit(close) && wasOvertaken(close) && ordersLabelled(close.label).length === 0);
}

/** A netted position was reduced by hand while the broker had the close already. No gateway can take that close back. */
function wasOvertakenByHand({ ticket, sentAtMs }, { deals = [] }) {
  const fill = deals.find(({ order }) => order === ticket);
  const isAlike = ({ symbol, side, reason }) => symbol === fill?.symbol && side === fill.side && reason === 'client';
  return deals.some((deal) => isAlike(deal) && sentAtMs < deal.atMs && deal.atMs <= fill.atMs);
}

export function neverTwice(record, violation) {
  const { trades, alerts, requests, books, ordersLabelled } = record;
  // An alert's exit may take several orders, and a cancel makes none.
  const single = [...trades.filter(({ kind }) => kind !== 'cancel'), ...alerts.filter((alert) => !isExit(alert))];
  for (const asked of single) {
    const orders = ordersLabelled(asked.label);
    if (orders.length > 1 && !isReopening(asked, orders, record))
      violation('One key made several orders', { asked, orders });
  }

  const exitLabels = [...trades, ...alerts].filter(isExit).map(({ label }) => label);
  for (const order of [...exitLabels, ...SWEEP_LABELS].flatMap(ordersLabelled)) {
    // Fillgate closes what an overdue close has opened, which P2 judges.
    if (order.opens && !order.isOverdue && !wasOvertakenByHand(order, books))
      violation('A close opened a position', { order });
  }

  // A send that the broker rejected or lost leaves no order, but is counted.
  const mayBeSent = requests.filter(({ state }) => state !== 'not_sent').length;
  if (books.sends > mayBeSent) violation('The broker got more sends than requests', { sends: books.sends, mayBeSent });
  return books.sends;
}

export function neverLost({ trades, alerts, requests, log, books, requestsWithId, loggedUnder }, violation) {
  const takenTrades = trades.filter((trade) => viewsIn(trade).length > 0);
  for (const trade of takenTrades) {
    if (viewsIn(trade).some(({ id }) => requestsWithId(id).length === 0)) violation('A request is gone', { trade });
  }
  for (const request of requests) {
    if (!isResolved(request)) violation('A request has no outcome', { request });
  }

  const takenAlerts = alerts.filter(({ calls }) => calls.some(({ alert }) => alert));
  for (const alert of takenAlerts) {
    const logged = loggedUnder(alert.key);
    const isGone = (call) => call.alert && !logged.some(({ id }) => id === call.alert.id);
    if (alert.calls.some(isGone)) violation('An alert is gone', { alert, logged });
  }
  for (const logged of log) {
    if (logged.state === 'accepted' && (!logged.delivery || UNFINISHED_DELIVERIES.includes(logged.delivery.state)))
      violation('An alert has no outcome', { logged });
  }

  const last = alerts.at(-1);
  const left = books.positions.filter(({ symbol }) => symbol === ALERT_SYMBOL);
  if (last && isExit(last) && takenAlerts.includes(last) && left.length > 0)
    violation('The last exit alert left a position open', { last, left });
  return takenTrades.length + takenAlerts.length;
}

export function neverAGuess(account, violation) {
  const { trades, alerts, requests, books, ordersLabelled, requestsLabelled, requestsWithId, loggedUnder } = account;

  for (const request of requests) {
    if (makesOrder(request) && !isBorneOut(request, account))
      violation(`The books do not bear out "${request.state}"`, { request, orders: ordersLabelled(request.label) });
  }

  const claimed = new Set(requests.filter(({ state }) => SUCCEEDED.includes(state)).map(({ order }) => order));
  const leavesOpen = (request) => isPresumed(request) || isSettledByHand(request) || !isResolved(request);
  for (const order of books.orders.filter(isFilled)) {
    if (!claimed.has(order.ticket) && !requestsLabelled(order.label).some(leavesOpen))
      violation('No request owns up to a fill', { order, requests: requestsLabelled(order.label) });
  }

  for (const trade of trades) {
    const orders = ordersLabelled(trade.label);
    const said = viewsIn(trade).flatMap((view) => [view, ...requestsWithId(view.id)]);
    const wrong = said.find((view) => !isTrueOfTrade(view, trade, account));
    if (wrong) violation(`A client was wrongly told "${wrong.state}"`, { wrong, trade, orders });
    if (orders.length > 0 && trade.calls.every(isTurnedAway))
      violation('A trade that was turned away made an order', { trade, orders });
  }

  for (const alert of alerts.filter((each) => !isExit(each))) {
    const { delivery } = loggedUnder(alert.key).find(({ state }) => state === 'accepted') ?? {};
    if (UNFINISHED_DELIVERIES.includes(delivery?.state)) continue;
    const orders = ordersLabelled(alert.label);
    const saysOpened = delivery?.state === 'done' || delivery?.state === 'partial';
    // A delivery stays as it ended when its presumed entry shows up after all.
    const isHedged = delivery?.reason === 'not_executed';
    if (saysOpened !== orders.some(isFilled) && !isHedged)
      violation("The books do not bear out an alert's outcome", { alert, delivery, orders });
  }

  const answered = requests.filter(({ state }) => ANSWERED.includes(state)).length;
  if (answered > books.sends) violation('The broker answered more than it was sent', { sends: books.sends, answered });
  return requests.length;
}

/** A request that says it succeeded names an order of its own, with the lots that it says. */
function isBorneOut(request, { ordersWithTicket }) {
  const { state, action, order, label, lots } = request;
  if (!SUCCEEDED.includes(state) || isSettledByHand(request)) return true;
  const [booked] = ordersWithTicket(order);
  if (booked?.label !== label) return false;
  return action !== 'deal' || state === 'placed' || booked.filledLots === lots;
}

function isTrueOfTrade(view, trade, account) {
  if (trade.kind === 'levels') return true;
  if (trade.kind === 'cancel') {
    // The kill switch cancels too, so an order that is gone says nothing against a cancel that failed.
    const [order] = account.ordersWithTicket(trade.input.order);
    return !SUCCEEDED.includes(view.state) || (order !== undefined && order.state !== 'placed');
  }
  const orders = account.ordersLabelled(trade.label);
  if (view.state === 'not_sent' || view.state === 'rejected') return orders.length === 0;
  if (view.state === 'not_executed') return isPresumed(view) || !orders.some(isFilled);
  return isBorneOut(view, account);
}
