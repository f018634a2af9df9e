import type { BrokerClock } from '../../trading/broker-time.js';
import type { Instrument, Quote } from '../../trading/levels.js';
import type { Wording } from '../instructions/owner.js';

/** The market as it was just read, and the words for explaining a refusal. */
export interface PlanContext {
  instrument: Instrument;
  quote: Quote;
  clock: BrokerClock | null;
  nowMs: number;
  wording: Wording;
}
