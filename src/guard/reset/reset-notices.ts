/** What the owner is told about the coming reset. Each is told once for a day. */
import { DateTime } from 'luxon';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import type { LossRule } from '../../trading/limits.js';
import { plainName } from '../../trading/vocabulary.js';
import { cents } from '../losses/amounts.js';
import type { LossNotice } from '../losses/loss-response.js';
import { CLOSE_AHEAD_MS, closingTimesMs, type BeforeReset } from './closing-plan.js';
import type { RisingFloor } from './outlook.js';

const FLOORS: Record<LossRule, string> = { daily_loss: "the daily loss's floor", max_drawdown: "the drawdown's floor" };

function timeOf({ limits: { zone = 'UTC' } }: BeforeReset, atMs: number): string {
  return `${DateTime.fromMillis(atMs, { zone }).toFormat('HH:mm')} (${zone})`;
}

const rise = (state: BeforeReset, { rule, floor }: RisingFloor) =>
  `At the reset at ${timeOf(state, state.resetMs)}, ${FLOORS[rule]} rises to ${cents(floor)}.`;

const aboutReset = (account: string, { resetMs }: BeforeReset, reason: string, message: string): LossNotice => ({
  kind: 'reset_ahead',
  subject: `${account}:${resetMs}:${reason}`,
  message,
  facts: { reason },
});

export function floatingLossNotice(account: string, state: BeforeReset, threat: RisingFloor): LossNotice {
  const lastMinutesMs = state.resetMs - CLOSE_AHEAD_MS;
  const fromMs = closingTimesMs(state).find((atMs) => atMs + CLOSE_AHEAD_MS > state.nowMs) ?? lastMinutesMs;
  const outcome = threat.left === 0 ? 'would then breach the limit' : `would leave only ${cents(threat.left)}`;
  const next =
    fromMs > state.nowMs
      ? `If it is still so at ${timeOf(state, fromMs)}, Fillgate closes losing positions until it is not.`
      : 'Fillgate is closing losing positions now.';
  const message = `${rise(state, threat)} The equity of ${cents(state.funds.equity)} is allowed today, but ${outcome}. ${next}`;
  return aboutReset(account, state, 'floating_at_reset', message);
}

export function stopsNotice(account: string, state: BeforeReset, outlook: RisingFloor, risk: number): LossNotice {
  const message =
    `${rise(state, outlook)} That leaves ${cents(outlook.left)}, and the open stops would lose ${cents(risk)}. ` +
    'Tighten a stop or close a trade, or the limit can be reached before the stops are.';
  return aboutReset(account, state, 'stops_at_reset', message);
}

export function closedNotice(account: string, state: BeforeReset, { id, symbol }: StoredRequest): LossNotice {
  const message =
    `Fillgate closed a losing position on ${plainName(symbol)}, since the floating loss would have breached a limit at ` +
    `the reset at ${timeOf(state, state.resetMs)}. Closing it was no breach, and trading can go on.`;
  const notice = aboutReset(account, state, 'closed_before_reset', message);
  return { ...notice, subject: id, facts: { ...notice.facts, symbol } };
}

export function heldUpNotice(account: string, state: BeforeReset, { id, symbol }: StoredRequest): LossNotice {
  return {
    kind: 'sweep_held_up',
    subject: `${account}:${state.resetMs}:reset`,
    message:
      `A losing position on ${plainName(symbol)} could not be closed, and the floating loss would breach a limit at the ` +
      `reset at ${timeOf(state, state.resetMs)}. Fillgate keeps trying. Close it in MT5 if you can.`,
    facts: { request: id, symbol, reason: 'reset_close' },
  };
}
