/** The part of the contract that trades. Each step checks the broker's lists, and not only its answer. */
import { Clock } from '../../clock/clock.js';
import { sum } from '../../trading/grid.js';
import { START_TIMEOUT_S, describeStatus, followStart } from '../accounts/wait.js';
import {
  COMMENT,
  demand,
  lotsDealt,
  seeing,
  type ListedPosition,
  type ContractStep,
  type ContractRun,
} from './contract-run.js';

/** Wider than any zone's offset, so that a wrong clock shows as that and not as a missing deal. */
const HISTORY_MARGIN_MS = 24 * 3_600_000;
const CLOCK_TOLERANCE_MS = 5 * 60_000;

export const TRADING_STEPS: ContractStep[] = [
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

function seePosition(doctor: ContractRun, what: string, fits: (position: ListedPosition) => boolean = () => true) {
  return seeing(what, async () => (await doctor.positions()).find(fits));
}

function seeFlat(doctor: ContractRun) {
  return seeing('the position closed', async () => (await doctor.positions()).length === 0);
}

async function open(doctor: ContractRun) {
  const order = doctor.order('buy', { idempotency_key: `doctor-${doctor.magic}-${doctor.startedAt.getTime()}` });
  const first = await doctor.trade('place_order', order);
  const again = await doctor.call('place_order', order);
  demand(again.replayed && again.request === first.request, 'The same key made a second request.');

  const { volume, price_open } = await seePosition(doctor, 'the position', ({ type }) => type === 'buy');
  demand(volume === doctor.symbol.volume_min, `The position has ${volume} lots.`);
  demand(lotsDealt(first) === volume, `The answer told of ${lotsDealt(first)} lots, and the position has ${volume}.`);
  return `Bought ${volume} at ${price_open}, filling ${first.sent.type_filling}. A repeat sent nothing.`;
}

async function setLevels(doctor: ContractRun) {
  const { ticket: position } = await seePosition(doctor, 'the position');
  const [sl, tp] = [await doctor.priceAway(-1), await doctor.priceAway(1)];
  await doctor.trade('set_position_levels', { position, sl, tp });
  await seePosition(doctor, 'the stop and the target', (now) => now.sl === sl && now.tp === tp);
  await doctor.trade('set_position_levels', { position, tp: 0 });
  await seePosition(doctor, 'the stop without the target', (now) => now.sl === sl && now.tp === 0);
  return 'Both were set, and removing one kept the other.';
}

async function addAndReduce(doctor: ContractRun) {
  const { ticket: position, volume, sl } = await seePosition(doctor, 'the position');
  await doctor.trade('place_order', doctor.order('buy'));
  const doubled = sum([volume, volume]);
  await seePosition(doctor, 'twice the volume, with the same stop', (now) => now.volume === doubled && now.sl === sl);
  await doctor.trade('close_position', { position, volume, ...doctor.dealing });
  await seePosition(doctor, 'half of the position left', (now) => now.volume === volume);
  return 'A second order joined the position and kept its stop, and half of it closed.';
}

async function close(doctor: ContractRun) {
  const { ticket: position } = await seePosition(doctor, 'the position');
  const { sent } = await doctor.trade('close_position', { position, ...doctor.dealing });
  await seeFlat(doctor);
  return `Closed ${sent.volume}, filling ${sent.type_filling}.`;
}

async function closeBy(doctor: ContractRun) {
  if (!doctor.symbol.order_types.includes('close_by') || doctor.broker?.fifo_close)
    return 'This broker does not offer it.';
  const tickets = [];
  for (const side of ['buy', 'sell']) {
    await doctor.trade('place_order', doctor.order(side));
    tickets.push((await seePosition(doctor, `the ${side}`, ({ type }) => type === side)).ticket);
  }
  await doctor.trade('close_by', { position: tickets[0], position_by: tickets[1] });
  await seeFlat(doctor);
  return 'A buy and a sell stood side by side, and closed each other.';
}

async function placeModifyCancel(doctor: ContractRun) {
  const seeAt = (price: number) =>
    seeing(`the order at ${price}`, async () => (await doctor.pendingOrders()).find((now) => now.price_open === price));
  const [first, second] = [await doctor.priceAway(-1), await doctor.priceAway(-2)];
  await doctor.trade('place_order', doctor.order('buy_limit', { price: first }));
  const { ticket: order } = await seeAt(first);
  await doctor.trade('modify_order', { order, price: second });
  await seeAt(second);
  await doctor.trade('cancel_order', { order });
  await seeing('the order gone', async () => (await doctor.pendingOrders()).length === 0);
  await seeing('the order as canceled in its history', async () => {
    const orders = await doctor.read('list_history_orders', aroundNow());
    return orders.some(({ ticket, state }) => ticket === order && state === 'canceled');
  });
  return 'A buy limit was placed, moved and cancelled, and is in the history.';
}

async function beRejected(doctor: ContractRun) {
  const misplaced = { price: await doctor.priceAway(-2), sl: await doctor.priceAway(-1) };
  const { state, result } = await doctor.send('place_order', doctor.order('buy_limit', misplaced));
  demand(state === 'rejected' && result && 'retcode' in result, `A buy limit with its stop above it is ${state}.`);
  return `A stop on the wrong side gets ${result.retcode} ${result.retcode_name}.`;
}

async function readDeals(doctor: ContractRun) {
  const { comment, time_utc } = await seeDeals(doctor);
  const onTime = time_utc !== null && Math.abs(Date.parse(time_utc) - doctor.startedAt.getTime()) < CLOCK_TOLERANCE_MS;
  const clockFix = "Check this machine's clock and the host's, or connect the account again with --zone.";
  demand(onTime, `The first deal is dated ${time_utc ?? 'nothing'}, and was made just now.`, clockFix);
  // Views strip the tag, so a comment that reads as it was given had its tag too.
  if (comment === COMMENT) return 'They are in the history, with their time, magic number and comment.';
  return {
    detail: 'They are in the history, but the broker changed the comment, by which an unknown request is found.',
    fix: 'Expect to settle unknown requests by hand more often: see `fillgate requests list`.',
  };
}

async function restart(doctor: ContractRun) {
  await doctor.call('restart_account');
  const now = await followStart(doctor.operator, doctor.account, START_TIMEOUT_S);
  demand(now.status === 'connected', `It is ${describeStatus(now)}`);
  await seeDeals(doctor);
  return 'The terminal stopped, logged in again, and has its history.';
}

/** The deal that opened the first position, once one that closed it is there too. */
function seeDeals(doctor: ContractRun) {
  return seeing('the deals in its history', async () => {
    const deals = await doctor.read('list_history_deals', aroundNow());
    const opening = doctor.own(deals).find(({ entry }) => entry === 'in');
    return deals.some(({ entry, position }) => entry === 'out' && position === opening?.position) && opening;
  });
}

function aroundNow() {
  const at = (offsetMs: number) => new Date(Clock.nowMs() + offsetMs).toISOString();
  return { from: at(-HISTORY_MARGIN_MS), to: at(HISTORY_MARGIN_MS) };
}
