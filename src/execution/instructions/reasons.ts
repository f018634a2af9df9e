/** Why a delivery did not simply end `done`. Programs act on these, so none is ever renamed. */
export const DELIVERY_REASONS = [
  // The instruction was not to be acted on.
  'stale',
  'out_of_order',
  'voided',
  'quota',
  'target_disabled',
  'halted',
  'suspended',
  'unconfirmed',
  'spread_too_wide',
  'price_moved',
  'account_filter',
  'kill_switch_engaged',
  'entries_held',
  'restored',
  'limit_exceeded',
  // It could not be turned into an order.
  'invalid',
  'unknown_symbol',
  'ambiguous_symbol',
  'ambiguous_side',
  'symbol_not_allowed',
  'symbol_shared',
  'plan_clash',
  'size_too_small',
  'size_too_large',
  'no_margin',
  'invalid_stops',
  'invalid_entry',
  'too_many_positions',
  // There was nothing to do.
  'nothing_open',
  'already_there',
  'stopped_out',
  // The terminal or the broker stood in the way.
  'account_not_connected',
  'account_removed',
  'no_price',
  'market_closed',
  'frozen',
  'rejected',
  'not_sent',
  'unresolved',
  'not_executed',
  'partial_fill',
  'stops_not_set',
  // Fillgate itself did.
  'internal_error',
] as const;
export type DeliveryReason = (typeof DELIVERY_REASONS)[number];

/** A reason, and in our own words what it means here and what to do. */
export interface Verdict {
  reason: DeliveryReason;
  message: string;
}

export function verdict(reason: DeliveryReason, message: string): Verdict {
  return { reason, message };
}

export function isVerdict(value: object): value is Verdict {
  return 'reason' in value && 'message' in value;
}
