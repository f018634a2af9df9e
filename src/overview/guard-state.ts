/** Whether an account is guarded at this moment. Pure. */
import { LOSS_RULES, SETTINGS, type Limits } from '../trading/limits.js';

const MESSAGES = {
  guarded: 'Its loss limits are being watched.',
  entries_only: 'Entries are checked against its limits, but no loss limit closes its positions.',
  no_limits: 'It has no limits.',
  not_connected: 'Its terminal is not connected, so no limit can close anything.',
  not_answering: 'Its terminal does not answer, so no limit can close anything.',
  cannot_close: 'Its terminal may not trade, so no limit can close anything.',
  not_watched: 'No worker is watching its loss limits. Check that one is running.',
  unmeasured: 'Its losses cannot be measured just now.',
} as const;

type State = keyof typeof MESSAGES;
export const GUARD_STATES = Object.keys(MESSAGES) as [State, ...State[]];

export interface GuardFacts {
  limits: Limits;
  isConnected: boolean;
  /** A worker holds the account's lease. */
  isFollowed: boolean;
  /** Undefined if the terminal has not answered lately. */
  reading: { mayTrade: boolean; isMeasured: boolean } | undefined;
}

export function guardState(facts: GuardFacts): { state: State; message: string } {
  const state = stateOf(facts);
  return { state, message: MESSAGES[state] };
}

function stateOf({ limits, isConnected, isFollowed, reading }: GuardFacts): State {
  if (!limitsAnything(limits)) return 'no_limits';
  if (!isConnected) return 'not_connected';
  if (!reading) return 'not_answering';
  if (!reading.mayTrade) return 'cannot_close';
  if (!LOSS_RULES.some((rule) => limits[rule])) return 'entries_only';
  if (!isFollowed) return 'not_watched';
  return reading.isMeasured ? 'guarded' : 'unmeasured';
}

/** A setting such as a zone, a switch that is off and an empty list can all be stored, and limit nothing. */
function limitsAnything(limits: Limits): boolean {
  const isOn = (value: unknown) =>
    value !== undefined && value !== false && !(Array.isArray(value) && value.length === 0);
  return (
    limits.min_hold_seconds !== undefined ||
    Object.entries(limits).some(([name, value]) => isOn(value) && !SETTINGS.some((setting) => setting === name))
  );
}
