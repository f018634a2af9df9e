import type { DeliveryState } from '../../execution/deliveries/delivery.entity.js';

export const OUTCOMES = ['traded', 'failed', 'skipped', 'running'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What became of a trade, by its delivery's state. One that was partly done has both traded and failed. */
export const STATES_OF: Record<Outcome, readonly DeliveryState[]> = {
  traded: ['done', 'partial'],
  failed: ['refused', 'failed', 'partial'],
  skipped: ['nothing_to_do'],
  running: ['queued', 'running', 'unknown'],
};
