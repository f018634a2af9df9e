/** The part of the contract that trades. Each step checks the broker's lists, and not only its answer. */
import { Clock } from '../../clock/clock.js';
import { sum } from '../../trading/grid.js';
import { START_TIMEOUT_S, describeStatus, followStart } from '../accounts/wait.js';
import { COMMENT, demand, lotsDealt, seeing, type Position, type Step, type Trial } from './trial.js';

/** Wider than any zone's offset, so that a wrong clock shows as that and not as a missing deal. */
const HISTORY_MARGIN_MS = 24 * 3_600_000;
const CLOCK_TOLERANCE_MS = 5 * 60_000;

export const TRADING_STEPS: Step[] = [
  { name: 'Open', run: open },
  { name: 'Stop and target', run: setLevels },
  { name: 'Add and close in part', run: addAndReduce, only: 'netting' },
  { name: 'Close', run: close },
  { name: 'Close by', run: closeBy, only: 'hedging' },
  { name: 'Pending order', run: placeModifyCancel },
  { name: 'Rejection', run: beRejected },
  { name: 'Deals', run: readDeals },
  { name: 'Restart', run: restart },
];

function seePosition(trial: Trial, what: string, fits: (position: Position) => boolean = () => true) {
  return seeing(what, async () => (await trial.positions()).find(fits));
}

function seeFlat(trial: Trial) {
  return seeing('the position closed', async () => (await trial.positions()).length === 0);
}

async function open(trial: Trial) {
  const order = trial.order('buy', { idempotency_key: `doctor-${trial.magic}-${trial.startedAt.getTime()}` });
  const first = await trial.trade('place_order', order);
  const again = await trial.call('place_order', order);
  demand(again.replayed && again.request === first.request, 'The same key made a second request.');

  const { volume, price_open } = await seePosition(trial, 'the position', ({ type }) => type === 'buy');
  demand(volume === trial.symbol.volume_min, `The position has ${volume} lots.`);
  demand(lotsDealt(first) === volume, `The answer told of ${lotsDealt(first)} lots, and the position has ${volume}.`);
  return `Bought ${volume} at ${price_open}, filling ${first.sent.type_filling}. A repeat sent nothing.`;
}

async function setLevels(trial: Trial) {
  const { ticket: position } = await seePosition(trial, 'the position');
  const [sl, tp] = [await trial.priceAway(-1), await trial.priceAway(1)];
  await trial.trade('set_position_levels', { position, sl, tp });
  await seePosition(trial, 'the stop and the target', (now) => now.sl === sl && now.tp === tp);
  await trial.trade('set_position_levels', { position, tp: 0 });
  await seePosition(trial, 'the stop without the target', (now) => now.sl === sl && now.tp === 0);
  return 'Both were set, and removing one kept the other.';
}

async function addAndReduce(trial: Trial) {
  const { ticket: position, volume, sl } = await seePosition(trial, 'the position');
  await trial.trade('place_order', trial.order('buy'));
  const doubled = sum([volume, volume]);
  await seePosition(trial, 'twice the volume, with the same stop', (now) => now.volume === doubled && now.sl === sl);
  await trial.trade('close_position', { position, volume, ...trial.dealing });
  await seePosition(trial, 'half of the position left', (now) => now.volume === volume);
  return 'A second order joined the position and kept its stop, and half of it closed.';
}

async function close(trial: Trial) {
  const { ticket: position } = await seePosition(trial, 'the position');
  const { sent } = await trial.trade('close_position', { position, ...trial.dealing });
  await seeFlat(trial);
  return `Closed ${sent.volume}, filling ${sent.type_filling}.`;
}

async function closeBy(trial: Trial) {
  if (!trial.symbol.order_types.includes('close_by') || trial.broker?.fifo_close)
    return 'This broker does not offer it.';
  const tickets = [];
  for (const side of ['buy', 'sell']) {
    await trial.trade('place_order', trial.order(side));
    tickets.push((await seePosition(trial, `the ${side}`, ({ type }) => type === side)).ticket);
  }
  await trial.trade('close_by', { position: tickets[0], position_by: tickets[1] });
  await seeFlat(trial);
  return 'A buy and a sell stood side by side, and closed each other.';
}

async function placeModifyCancel(trial: Trial) {
  const seeAt = (price: number) =>
    seeing(`the order at ${price}`, async () => (await trial.pendingOrders()).find((now) => now.price_open === price));
  const [first, second] = [await trial.priceAway(-1), await trial.priceAway(-2)];
  await trial.trade('place_order', trial.order('buy_limit', { price: first }));
  const { ticket: order } = await seeAt(first);
  await trial.trade('modify_order', { order, price: second });
  await seeAt(second);
  await trial.trade('cancel_order', { order });
  await seeing('the order gone', async () => (await trial.pendingOrders()).length === 0);
  await seeing('the order as canceled in its history', async () => {
    const orders = await trial.read('list_history_orders', aroundNow());
    return orders.some(({ ticket, state }) => ticket === order && state === 'canceled');
  });
  return 'A buy limit was placed, moved and cancelled, and is in the history.';
}

async function beRejected(trial: Trial) {
  const misplaced = { price: await trial.priceAway(-2), sl: await trial.priceAway(-1) };
  const { state, result } = await trial.send('place_order', trial.order('buy_limit', misplaced));
  demand(state === 'rejected' && result && 'retcode' in result, `A buy limit with its stop above it is ${state}.`);
  return `A stop on the wrong side gets ${result.retcode} ${result.retcode_name}.`;
}

async function readDeals(trial: Trial) {
  const { comment, time_utc } = await seeDeals(trial);
  const onTime = time_utc !== null && Math.abs(Date.parse(time_utc) - trial.startedAt.getTime()) < CLOCK_TOLERANCE_MS;
  const clockFix = "Check this machine's clock and the host's, or connect the account again with --zone.";
  demand(onTime, `The first deal is dated ${time_utc ?? 'nothing'}, and was made just now.`, clockFix);
  // Views strip the tag, so a comment that reads as it was given had its tag too.
  if (comment === COMMENT) return 'They are in the history, with their time, magic number and comment.';
  return {
    detail: 'They are in the history, but the broker changed the comment, by which an unknown request is found.',
    fix: 'Expect to settle unknown requests by hand more often: see `fillgate requests list`.',
  };
}

async function restart(trial: Trial) {
  await trial.call('restart_account');
  const now = await followStart(trial.operator, trial.account, START_TIMEOUT_S);
  demand(now.status === 'connected', `It is ${describeStatus(now)}`);
  await seeDeals(trial);
  return 'The terminal stopped, logged in again, and has its history.';
}

/** The deal that opened the first position, once one that closed it is there too. */
function seeDeals(trial: Trial) {
  return seeing('the deals in its history', async () => {
    const deals = await trial.read('list_history_deals', aroundNow());
    const opening = trial.own(deals).find(({ entry }) => entry === 'in');
    return deals.some(({ entry, position }) => entry === 'out' && position === opening?.position) && opening;
  });
}

function aroundNow() {
  const at = (offsetMs: number) => new Date(Clock.nowMs() + offsetMs).toISOString();
  return { from: at(-HISTORY_MARGIN_MS), to: at(HISTORY_MARGIN_MS) };
}
