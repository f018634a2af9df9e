/** What Fillgate knows of an order and its broker does not: who asked for it, why, when and at what price. */
import type { Source } from '../trading/tag.js';

/** Fills store it, so a field never changes its meaning. Times are UTC milliseconds. */
export interface Origin {
  /** `manual` or `other` for an order from MT5 itself, which Fillgate took off and put back. */
  source: Source | 'manual' | 'other';
  /** The id of the hook, copier, key, app or person. */
  owner?: string;
  tag?: string;
  trigger?: string;
  note?: string;
  request: string;
  /** The id of the alert, the credential's instruction or the copier's event. */
  instruction?: string;
  /** The stop loss that an entry was to have, even if it was set after the fill. */
  stop?: number;
  /** Left out for a pending order, which fills whenever the price comes. */
  dealing?: Dealing;
}

/** The way of a market order from its signal to the broker's answer. */
export interface Dealing {
  /** An alert's is by its sender's clock. */
  signalMs?: number;
  signalPrice?: number;
  /** Left out for a single order that waited for a person. */
  arrivedMs?: number;
  sentMs?: number;
  /** Left out if the answer was lost, and the fill was found in the history. */
  answeredMs?: number;
  /** The terminal's price just before the send. */
  quote?: number;
}
