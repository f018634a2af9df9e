import type { Instruction } from '../lanes/assignment.js';
import type { Verdict } from './reasons.js';

/** What a delivery has to do. */
export interface Job extends Instruction {
  /** Why it may not open anything, if that was known on arrival. Its closing part goes ahead. */
  barred?: Verdict;
  /** Why a `modify` may do no more than tighten stops and set targets. */
  tightensOnly?: Verdict;
  dry?: true;
}

export function slippageOf({ message, settings }: Job): number | undefined {
  return message.slippage ?? settings.slippage;
}

export function commentOf({ message }: Job): string {
  return message.comment ?? message.tag ?? '';
}
