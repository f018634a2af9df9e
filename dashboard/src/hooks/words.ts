/** What a person calls the states, reasons and settings of hooks and alerts. */
import type { Schemas } from '../api/client';

type Alert = Schemas['Alert'];
type Delivery = Schemas['Delivery'];

export interface Status {
  label: string;
  color: string;
}

export const optionsOf = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

export const FORMATS: Record<Schemas['Hook']['format'], string> = {
  fillgate: 'Fillgate',
  pineconnector: 'PineConnector',
  traderspost: 'TradersPost',
};

export const HOOK_STATUSES: Record<Schemas['Hook']['status'], Status> = {
  active: { label: 'Active', color: 'teal' },
  halted: { label: 'Halted', color: 'yellow' },
  suspended: { label: 'Suspended', color: 'yellow' },
  paused: { label: 'Paused', color: 'yellow' },
  deleted: { label: 'Deleted', color: 'gray' },
};

export const ALERT_STATUSES: Record<Alert['state'], Status> = {
  accepted: { label: 'Accepted', color: 'gray' },
  refused: { label: 'Turned away', color: 'red' },
  paused: { label: 'Came while paused', color: 'yellow' },
  test: { label: 'Dry run', color: 'blue' },
};

export const DELIVERY_STATUSES: Record<Delivery['state'], Status> = {
  queued: { label: 'Waiting', color: 'yellow' },
  running: { label: 'Still running', color: 'yellow' },
  unknown: { label: 'Not known yet', color: 'yellow' },
  done: { label: 'Traded', color: 'teal' },
  nothing_to_do: { label: 'Skipped', color: 'gray' },
  refused: { label: 'Refused', color: 'red' },
  failed: { label: 'Failed', color: 'red' },
  partial: { label: 'Partly done', color: 'yellow' },
};

const OF_A_DRY_RUN: Partial<Record<Delivery['state'], string>> = {
  done: 'Would trade',
  nothing_to_do: 'Would be skipped',
  refused: 'Would be refused',
  failed: 'Would fail',
  partial: 'Would be partly done',
};

/** A dry run must never read as a trade. */
export function deliveryStatus(state: Delivery['state'], alert: Pick<Alert, 'state'>): Status {
  const { label, color } = DELIVERY_STATUSES[state];
  if (alert.state !== 'test') return { label, color };
  return { label: OF_A_DRY_RUN[state] ?? label, color: state === 'done' ? 'blue' : color };
}

export const REASONS: Record<NonNullable<Alert['reason'] | Delivery['reason']>, string> = {
  invalid: 'The message cannot be read',
  duplicate: 'A repeat of an earlier alert',
  conflict: 'Its event id was used before',
  stale: 'Too old to open',
  out_of_order: 'A later alert came first',
  voided: 'An exit came while it waited',
  quota: 'Too many entries in a minute',
  target_disabled: 'The target is disabled',
  halted: 'The hook is halted',
  suspended: 'The hook is suspended',
  unconfirmed: 'A person has yet to confirm the follower',
  spread_too_wide: 'The spread was too wide',
  price_moved: 'The price had moved too far',
  account_filter: "Below the alert's account filter",
  kill_switch_engaged: 'The kill switch is on',
  entries_held: 'Entries are held after a restore',
  restored: 'Cut short by a restore',
  limit_exceeded: 'A limit barred it',
  unknown_symbol: 'The broker has no such symbol',
  ambiguous_symbol: 'Several symbols fit',
  ambiguous_side: 'Both sides are held',
  symbol_not_allowed: 'The symbol is not allowed',
  symbol_shared: 'Something else holds the symbol',
  plan_clash: 'The position has another plan',
  size_too_small: 'The size is too small',
  size_too_large: 'The size is too large',
  no_margin: 'Not enough margin',
  invalid_stops: 'A stop or a target is not possible',
  invalid_entry: 'The entry price or expiry is not possible',
  too_many_positions: 'Too many positions',
  nothing_open: 'Nothing was open',
  already_there: 'Already as asked',
  stopped_out: 'Already stopped out',
  account_not_connected: 'The account is not connected',
  account_removed: 'The account was removed',
  no_price: 'No price',
  market_closed: 'The market is closed',
  frozen: 'Too near a level to change',
  rejected: 'The broker rejected it',
  not_sent: 'It never reached the broker',
  unresolved: 'Waiting for the broker',
  not_executed: 'It did not execute',
  partial_fill: 'Only a part was filled',
  stops_not_set: 'Its stop or target could not be set',
  internal_error: 'An error in Fillgate',
};

const ACTIONS: Record<NonNullable<Alert['action']>, string> = {
  open: 'Open',
  reverse: 'Reverse',
  close: 'Close',
  close_all: 'Close everything',
  cancel: 'Cancel orders',
  modify: 'Change',
  strategy: 'Strategy on',
  kill_switch: 'Kill switch',
  halt: 'Halt the hook',
  resume: 'Resume the hook',
};

/** What an alert asked for, without its symbol. */
export function askedBy({ action, side }: Pick<Alert, 'action' | 'side'>): string {
  if (!action) return 'Unreadable message';
  if (side && action === 'open') return side === 'buy' ? 'Buy' : 'Sell';
  if (side && action === 'reverse') return `Reverse to ${side}`;
  return side && action === 'close' ? `Close ${side}s of` : ACTIONS[action];
}
