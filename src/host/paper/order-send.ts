/** How the paper broker handles an `order_send`, including each injected fault. */
import { NO_TICKET, type TradeRequest, type TradeResult } from '../../trading/records.js';
import { RETCODE } from '../../trading/retcodes.js';
import { fillOrder, finishOrder } from './dealing.js';
import type { TradeContext } from './trade-context.js';
import type { DelayedJob } from './entries.js';
import { acceptRequest, carryOut, execute, orderFor, resultOf, type Portioning } from './execution.js';
import { takeSendFault, type SendFault } from './faults.js';
import { LISTS, withLag, type TerminalList } from './lag.js';
import { isRejection, type RejectionCode } from './rules.js';

const MAX_JOBS = 100;
const DELAYING: readonly SendFault[] = ['slow', 'late_fill', 'placed_then_filled', 'placed_then_rejected'];

export type BrokerResponse =
  | { kind: 'answered'; result: TradeResult }
  | { kind: 'silent' }
  | { kind: 'hung' }
  /** The answer is the result of this job. */
  | { kind: 'delayed'; job: DelayedJob };

const half: Portioning = (steps) => [Math.max(1, Math.floor(steps / 2))];
const thirds: Portioning = (steps) => [0, 1, 2].map((nth) => Math.floor((steps + nth) / 3)).filter((part) => part > 0);

export function handleOrderSend(context: TradeContext, request: TradeRequest): BrokerResponse {
  const { books } = context;
  books.post('sends', books.sends + 1);
  const barred = tradingDisabledCode(context);
  if (barred !== undefined) return answered(resultOf(context, request, barred));

  const fault = takeSendFault(books);
  return fault ? applyFault(context, request, fault.kind, fault.ms) : answered(execute(context, request));
}

/** The retcode that every request gets while the account may not trade. */
export function tradingDisabledCode(context: TradeContext): RejectionCode | undefined {
  if (context.hasFault('algo_trading_off')) return RETCODE.CLIENT_DISABLES_AT;
  return context.hasFault('investor_login') ? RETCODE.TRADE_DISABLED : undefined;
}

/** The caller must first remove the job from `books.jobs`. Only an `execute` job returns a result. */
export function runJob(context: TradeContext, job: DelayedJob): TradeResult | undefined {
  if (job.kind === 'execute') return execute(context, job.late ? asFilledLate(context, job.request) : job.request);

  const order = context.books.orders.get(job.order);
  if (!order) return undefined;
  // Checked again, because the margin or the position to close may have gone since the order was placed.
  const plan = job.kind === 'fill' ? acceptRequest(context, job.request) : RETCODE.REJECT;
  if (isRejection(plan) || plan.action !== 'deal') finishOrder(context, order, 'rejected');
  else fillOrder(context, order, plan.trade);
  return undefined;
}

/**
 * A netting broker that has accepted a close fills it as a plain opposite order, whatever has become of the position.
 */
function asFilledLate({ books }: TradeContext, request: TradeRequest): TradeRequest {
  return books.netting && request.action === 'deal' ? { ...request, position: NO_TICKET } : request;
}

function applyFault(context: TradeContext, request: TradeRequest, fault: SendFault, ms: number): BrokerResponse {
  const dueUtcMs = context.nowUtcMs + ms;
  const code = (retcode: number) => answered(resultOf(context, request, retcode));
  const lagging = (lists: readonly TerminalList[]) =>
    answered(withLag(context, lists, ms, () => execute(context, request)));
  const executedBut = (response: BrokerResponse) => {
    execute(context, request);
    return response;
  };

  if (DELAYING.includes(fault) && context.books.jobs.length >= MAX_JOBS) return code(RETCODE.TOO_MANY_REQUESTS);
  switch (fault) {
    case 'timeout_executed':
      return executedBut(code(RETCODE.TIMEOUT));
    case 'timeout_not_executed':
      return code(RETCODE.TIMEOUT);
    case 'connection_executed':
      return executedBut(code(RETCODE.CONNECTION));
    case 'connection_not_executed':
      return code(RETCODE.CONNECTION);
    case 'none_executed':
      return executedBut({ kind: 'silent' });
    case 'none_not_executed':
      return { kind: 'silent' };
    case 'hang_executed':
      return executedBut({ kind: 'hung' });
    case 'hang_not_executed':
      return { kind: 'hung' };
    case 'slow':
      return { kind: 'delayed', job: schedule(context, { kind: 'execute', request, dueUtcMs }) };
    case 'late_fill':
      schedule(context, { kind: 'execute', request, dueUtcMs, late: true });
      return code(RETCODE.TIMEOUT);
    case 'placed_then_filled':
      return answered(placeOnly(context, request, 'fill', dueUtcMs));
    case 'placed_then_rejected':
      return answered(placeOnly(context, request, 'reject', dueUtcMs));
    case 'zero_deal':
      return answered({ ...execute(context, request), deal: NO_TICKET, price: 0 });
    case 'partial_fill':
      return answered(execute(context, request, half));
    case 'several_deals':
      return answered(execute(context, request, thirds));
    case 'requote':
      return code(RETCODE.REQUOTE);
    case 'reject':
      return code(RETCODE.REJECT);
    case 'lag_positions':
      return lagging(['positions']);
    case 'lag_orders':
      return lagging(['orders']);
    case 'lag_history_orders':
      return lagging(['historyOrders']);
    case 'lag_deals':
      return lagging(['deals']);
    case 'lag_all':
      return lagging(LISTS);
  }
}

/**
 * Accepts an order now, and fills or rejects it at `dueUtcMs`. A request that creates no order is carried out at once.
 */
function placeOnly(
  context: TradeContext,
  request: TradeRequest,
  fate: 'fill' | 'reject',
  dueUtcMs: number,
): TradeResult {
  const plan = acceptRequest(context, request);
  if (isRejection(plan)) return resultOf(context, request, plan);
  if (plan.action !== 'deal' && plan.action !== 'pending') return carryOut(context, request, plan);

  const order = orderFor(context, request, plan);
  context.books.post('order', order);
  if (fate === 'reject') schedule(context, { kind: 'reject', order: order.ticket, dueUtcMs });
  else if (plan.action === 'deal') schedule(context, { kind: 'fill', order: order.ticket, request, dueUtcMs });
  return resultOf(context, request, RETCODE.PLACED, { order: order.ticket });
}

function schedule({ books }: TradeContext, job: DelayedJob): DelayedJob {
  books.post(
    'jobs',
    [...books.jobs, job].sort((a, b) => a.dueUtcMs - b.dueUtcMs),
  );
  return job;
}

function answered(result: TradeResult): BrokerResponse {
  return { kind: 'answered', result };
}
