import { MAX_SYMBOL_LENGTH, mapName, tickerOf } from './chart-name.js';
import type { Deliverable, InstructionBase } from './instruction.js';
import { reachesWholeAccount, type DeliveryJob } from './job.js';

/** Which of its owner's lanes an instruction is about. Null stands for all. */
export interface LaneScope {
  tag: string | null;
  ticker: string | null;
}

/** Without a tag it is about the untagged lane, unless it has no symbol either or is marked `anyTag`. */
export function scopeOf({ symbol, tag, anyTag }: InstructionBase & { symbol?: string }): LaneScope {
  if (symbol === undefined) return { tag: tag ?? null, ticker: null };
  return { tag: anyTag ? null : (tag ?? ''), ticker: laneTicker(symbol) };
}

export function scopeOfJob(job: DeliveryJob): LaneScope {
  const scope = scopeOf(job.instruction);
  return reachesWholeAccount(job) ? { ...scope, tag: null } : scope;
}

/** The one lane that an instruction opens in. What it closes first can be in more. */
export function entryScopeOf(instruction: Deliverable): LaneScope {
  return { ...scopeOf(instruction), tag: instruction.tag ?? '' };
}

/** Cut to fit its columns, since upper case can be longer than what was typed. */
export function laneTicker(symbol: string): string {
  return mapName(tickerOf(symbol)).slice(0, MAX_SYMBOL_LENGTH);
}
