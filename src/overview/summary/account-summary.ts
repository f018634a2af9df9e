/** An account's standing, cut down to what a model acts on. Pure. */
import { exitRulesView, waitsView } from '../../execution/exit-plans/exit-rules.view.js';
import type { StandingPlan } from '../../execution/plan-standings.js';
import { wireTicket } from '../../platform/api/fields.js';
import { compact } from '../../trading/compact.js';
import type { PendingOrder, Position, Ticket } from '../../trading/records.js';
import { pulledView } from '../../market/trade.views.js';
import type { WaitingTrigger } from '../../triggers/triggers.service.js';
import { planInWords } from '../../wording/exit-plan.js';
import type { OpenTrades } from '../account-reader.js';
import type { AccountStanding } from '../standings.dto.js';
import type { AccountSummary, OrderSummary, PositionSummary } from './summary.dto.js';

export interface AccountFacts {
  standing: AccountStanding;
  /** Undefined while its terminal does not answer. */
  open: OpenTrades | undefined;
  /** By the position's identifier. Undefined if they could not be read in time. */
  plans: ReadonlyMap<Ticket, Pick<StandingPlan, 'rules' | 'done' | 'waits'>> | undefined;
  /** The same, by a pending order's ticket. */
  orderPlans?: AccountFacts['plans'];
  triggers: readonly WaitingTrigger[];
}

/** The most of each list that one account shows. */
export type Shares = Record<'positions' | 'orders' | 'triggers', number>;

export function accountSummary(
  { standing, open, plans, orderPlans, triggers }: AccountFacts,
  shares: Shares,
): AccountSummary {
  const { id, name, driver, funds, live, guard, entries_barred_by: bars, warnings } = standing;
  const gauges = Object.entries(live?.gauges ?? {});
  const byRule = (figure: 'limit' | 'left') =>
    gauges.length > 0 ? Object.fromEntries(gauges.map(([rule, gauge]) => [rule, gauge[figure]])) : undefined;
  const notShown = Object.entries({
    positions: (open?.positions.length ?? 0) - shares.positions,
    orders: (open?.orders.length ?? 0) - shares.orders,
    triggers: triggers.length - shares.triggers,
  }).filter(([, count]) => count > 0);
  return compact({
    id,
    name,
    money: driver === 'paper' ? 'paper' : (funds?.trade_mode ?? 'unknown'),
    ...(!live && { stale: whyStale(standing), as_of: funds?.as_of }),
    currency: funds?.currency ?? null,
    balance: funds?.balance ?? null,
    equity: funds?.equity ?? null,
    open_profit: live?.open_profit ?? null,
    day: live?.day ? { closed: live.day.closed, result: live.day.result } : null,
    open_risk: live ? (live.open_risk ?? 'unlimited') : null,
    guard: guard.state === 'guarded' ? undefined : guard.message,
    limits: byRule('limit'),
    room: byRule('left'),
    entries_barred_by: bars.length > 0 ? bars.map(({ message }) => message) : undefined,
    warnings: warnings.length > 0 ? warnings : undefined,
    positions: open?.positions.slice(-shares.positions).map((position) => positionSummary(position, plans)) ?? null,
    orders: open?.orders.slice(-shares.orders).map((order) => orderSummary(order, orderPlans)) ?? null,
    triggers: triggers
      .slice(-shares.triggers)
      .map(({ group, ...trigger }) => ({ ...trigger, ...(group && { group }) })),
    not_shown: notShown.length > 0 ? Object.fromEntries(notShown) : undefined,
  });
}

function whyStale({ status, detail }: AccountStanding): string {
  const cause = status === 'connected' ? 'does not answer' : `is not connected (${status})`;
  return `Its terminal ${cause}, so what is open is not known. ${detail ?? ''}`.trimEnd();
}

/** MT5 writes a level that is not set as 0. */
const levelsOf = ({ sl, tp }: Position | PendingOrder) => ({ sl: sl > 0 ? sl : null, tp: tp > 0 ? tp : null });

function planOf(ticket: Ticket, plans: AccountFacts['plans']): string | undefined {
  if (!plans) return 'Not known just now';
  const plan = plans.get(ticket);
  const shown = plan && { ...exitRulesView(plan.rules, plan.done), ...waitsView(plan.waits) };
  const phrases = shown ? planInWords(shown, { time: (time) => time.toISOString() }) : [];
  return phrases.join('. ') || undefined;
}

function positionSummary(position: Position, plans: AccountFacts['plans']): PositionSummary {
  const { ticket, identifier, symbol, type, volume, price_open, price_current, profit } = position;
  return compact({
    ticket: wireTicket(ticket),
    symbol,
    side: type,
    lots: volume,
    entry: price_open,
    price: price_current,
    ...levelsOf(position),
    profit,
    plan: planOf(identifier, plans),
  });
}

function orderSummary(order: PendingOrder, plans: AccountFacts['plans']): OrderSummary {
  const { ticket, symbol, type, volume_current: lots, price_open: price } = order;
  return compact({
    ticket: wireTicket(ticket),
    symbol,
    type,
    lots,
    price,
    ...levelsOf(order),
    plan: planOf(ticket, plans),
    pulled: pulledView(order),
  });
}
