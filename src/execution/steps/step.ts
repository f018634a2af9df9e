import type { Trade } from '../../orders/sending/new-request.js';
import type { Position } from '../../trading/records.js';

/** A trade that a plan calls for. */
export interface PlannedStep extends Trade {
  /** In words, for the trace: "close 0.1 lots of position 7". */
  what: string;
}

/** The part of a position that a request about it needs. Steps are stored, so they carry no more. */
export function positionBrief({ identifier, type, sl, volume, time_update_msc }: Position): Trade['position'] {
  return { identifier, type, sl, volume, time_update_msc };
}
