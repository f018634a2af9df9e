/** What becomes of an `order_send` that reaches the broker, with or without a fault. */
import { NO_TICKET, type TradeRequest, type TradeResult } from '../../trading/records.js';
import { RETCODE } from '../../trading/retcodes.js';
import { fillOrder, finishOrder } from './dealing.js';
import type { Desk } from './desk.js';
import type { Job } from './entries.js';
import { admit, carryOut, execute, orderFor, resultOf, type Portioning } from './execution.js';
import { takeSendFault, type SendFault } from './faults.js';
import { LISTS, withLag, type List } from './lag.js';
import { isRefusal, type Refusal } from './rules.js';

const MAX_JOBS = 100;
const DELAYING: readonly SendFault[] = ['slow', 'late_fill', 'placed_then_filled', 'placed_then_rejected'];

export type Reception =
  | { kind: 'answered'; result: TradeResult }
  | { kind: 'silent' }
  | { kind: 'hung' }
  /** The answer is the result of this job. */
  | { kind: 'delayed'; job: Job };

const half: Portioning = (steps) => [Math.max(1, Math.floor(steps / 2))];
const thirds: Portioning = (steps) => [0, 1, 2].map((nth) => Math.floor((steps + nth) / 3)).filter((part) => part > 0);

export function receive(desk: Desk, request: TradeRequest): Reception {
  const { books } = desk;
  books.post('sends', books.sends + 1);
  const barred = tradingBar(desk);
  if (barred !== undefined) return answered(resultOf(desk, request, barred));

  const fault = takeSendFault(books);
  return fault ? meetFault(desk, request, fault.kind, fault.ms) : answered(execute(desk, request));
}

/** The retcode that every request gets while the account may not trade. */
export function tradingBar(desk: Desk): Refusal | undefined {
  if (desk.holds('algo_trading_off')) return RETCODE.CLIENT_DISABLES_AT;
  return desk.holds('investor_login') ? RETCODE.TRADE_DISABLED : undefined;
}

/** The job must be off the books' list already. Only a delayed request has a result. */
export function runJob(desk: Desk, job: Job): TradeResult | undefined {
  if (job.kind === 'execute') return execute(desk, job.late ? asFilledLate(desk, job.request) : job.request);

  const order = desk.books.orders.get(job.order);
  if (!order) return undefined;
  // Since it was placed, the money may have gone, or the position that it was to close.
  const plan = job.kind === 'fill' ? admit(desk, job.request) : RETCODE.REJECT;
  if (isRefusal(plan) || plan.action !== 'deal') finishOrder(desk, order, 'rejected');
  else fillOrder(desk, order, plan.trade);
  return undefined;
}

/** A netting broker that has accepted a close fills it as a plain opposite order, whatever has become of the position. */
function asFilledLate({ books }: Desk, request: TradeRequest): TradeRequest {
  return books.netting && request.action === 'deal' ? { ...request, position: NO_TICKET } : request;
}

function meetFault(desk: Desk, request: TradeRequest, fault: SendFault, ms: number): Reception {
  const dueUtcMs = desk.nowUtcMs + ms;
  const code = (retcode: number) => answered(resultOf(desk, request, retcode));
  const lagging = (lists: readonly List[]) => answered(withLag(desk, lists, ms, () => execute(desk, request)));
  const executedBut = (reception: Reception) => {
    execute(desk, request);
    return reception;
  };

  if (DELAYING.includes(fault) && desk.books.jobs.length >= MAX_JOBS) return code(RETCODE.TOO_MANY_REQUESTS);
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
      return { kind: 'delayed', job: schedule(desk, { kind: 'execute', request, dueUtcMs }) };
    case 'late_fill':
      schedule(desk, { kind: 'execute', request, dueUtcMs, late: true });
      return code(RETCODE.TIMEOUT);
    case 'placed_then_filled':
      return answered(placeOnly(desk, request, 'fill', dueUtcMs));
    case 'placed_then_rejected':
      return answered(placeOnly(desk, request, 'reject', dueUtcMs));
    case 'zero_deal':
      return answered({ ...execute(desk, request), deal: NO_TICKET, price: 0 });
    case 'partial_fill':
      return answered(execute(desk, request, half));
    case 'several_deals':
      return answered(execute(desk, request, thirds));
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

/** Accepts an order and leaves its fate for later. A request that makes no working order is simply carried out. */
function placeOnly(desk: Desk, request: TradeRequest, fate: 'fill' | 'reject', dueUtcMs: number): TradeResult {
  const plan = admit(desk, request);
  if (isRefusal(plan)) return resultOf(desk, request, plan);
  if (plan.action !== 'deal' && plan.action !== 'pending') return carryOut(desk, request, plan);

  const order = orderFor(desk, request, plan);
  desk.books.post('order', order);
  if (fate === 'reject') schedule(desk, { kind: 'reject', order: order.ticket, dueUtcMs });
  else if (plan.action === 'deal') schedule(desk, { kind: 'fill', order: order.ticket, request, dueUtcMs });
  return resultOf(desk, request, RETCODE.PLACED, { order: order.ticket });
}

function schedule({ books }: Desk, job: Job): Job {
  books.post(
    'jobs',
    [...books.jobs, job].sort((a, b) => a.dueUtcMs - b.dueUtcMs),
  );
  return job;
}

function answered(result: TradeResult): Reception {
  return { kind: 'answered', result };
}
