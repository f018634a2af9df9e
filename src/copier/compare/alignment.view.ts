/** An alignment's orders and what became of them, in words. Pure. */
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { wireTicket } from '../../platform/api/fields.js';
import { capitalized, counted } from '../../wording/for-person.js';
import type { PlannedFix } from './alignment-plan.js';
import type { AlignmentOrder, AlignmentView } from './alignment.dto.js';
import { levelsView } from './comparison.view.js';
import type { Review, ReviewedOrder } from './review.entity.js';
import { levelsInWords } from './sentences.js';

export type OrderOutcome = Pick<AlignmentOrder, 'state' | 'reason' | 'message'>;

const NOT_SENT: OrderOutcome = { state: null, reason: null, message: null };
const NOT_WORKED_OUT = 'Its order could not be worked out in time. Ask for a new preview.';

/** The order that a dry run has worked out, or why there is none. */
export function reviewedOrder(planned: PlannedFix, dryRun: Delivery | undefined): ReviewedOrder | string {
  const { follower, name, lane, fix, basis } = planned;
  if (!dryRun?.finishedAt) return NOT_WORKED_OUT;
  if (dryRun.state !== 'done') return dryRun.message ?? NOT_WORKED_OUT;

  const { copy, entry } = dryRun.progress;
  const { action, side } = fix;
  const symbol = entry?.lane.symbol ?? lane.symbol;
  const leaders = action === 'open' ? [fix.position] : lane.positions;
  const position = leaders.length === 1 && leaders[0] ? wireTicket(leaders[0].identifier) : null;
  const order = { account: follower.accountId, name, action, position, symbol, side, ...levelsView(fix), basis };
  if (action === 'close')
    return { ...order, lots: fix.lots, summary: `Close ${counted(fix.lots, 'lot')} of the ${symbol} ${side}.` };
  if (action === 'levels')
    return {
      ...order,
      lots: Math.abs(lane.held?.lots ?? 0),
      summary: `Give the ${symbol} ${side} ${levelsInWords(fix)}.`,
    };

  const lots = Math.abs(copy?.counted ? copy.change : (entry?.copy?.orderLots ?? 0));
  if (lots === 0) return NOT_WORKED_OUT;
  const trade = `${capitalized(side)} ${counted(lots, 'lot')} of ${symbol} at the market`;
  if (!entry || copy?.counted)
    return { ...order, lots, summary: `${trade}, which takes lots off the copies that it holds on the other side.` };
  const { sl = 0, tp = 0 } = entry.prices;
  const effect = entry.earlierLevels ? 'adding to its netted position' : `with ${levelsInWords({ sl, tp })}`;
  return { ...order, lots, summary: `${trade}, now ${entry.countedFrom}, ${effect}.` };
}

function orderView(order: ReviewedOrder, outcome: OrderOutcome): AlignmentOrder {
  const { account, name, action, summary, position, symbol, side, lots, sl, tp } = order;
  return { account, name, action, summary, position, symbol, side, lots, sl, tp, ...outcome };
}

/** `notes` say what was left out of it. */
export function previewView(
  { id, orders, leftAlone: left, expiresAt }: Review,
  notes: readonly string[],
): AlignmentView {
  const shown = { orders: orders.map((order) => orderView(order, NOT_SENT)), left };
  if (orders.length === 0) {
    const why = left.length > 0 ? 'No order would change what differs.' : 'The followers are in line.';
    const message = [`There is nothing to send. ${why}`, ...notes].join(' ');
    return { state: 'nothing_to_do', message, review: null, expires_at: null, ...shown };
  }
  const message = [
    `Nothing has been sent. ${counted(orders.length, 'order')} would be, at the prices of that moment.`,
    ...notes,
  ];
  return { state: 'preview', message: message.join(' '), review: id, expires_at: expiresAt.toISOString(), ...shown };
}

/** `outcomes` are in the order of the review's orders. */
export function sentView({ id, orders, leftAlone: left }: Review, outcomes: readonly OrderOutcome[]): AlignmentView {
  const among = (...states: OrderOutcome['state'][]) => outcomes.filter(({ state }) => states.includes(state)).length;
  const [done, underWay] = [among('done'), among('queued', 'running', 'unknown')];
  const state =
    underWay > 0 ? 'running' : done === orders.length ? 'done' : among('done', 'partial') > 0 ? 'partial' : 'not_done';
  const rest = underWay > 0 ? ` Still under way: ${underWay}. The copier's log will show the outcome.` : '';
  return {
    state,
    message: `${done} of ${counted(orders.length, 'order')} ${done === 1 ? 'was' : 'were'} carried out.${rest}`,
    review: id,
    expires_at: null,
    orders: orders.map((order, at) => orderView(order, outcomes[at] ?? NOT_SENT)),
    left,
  };
}
