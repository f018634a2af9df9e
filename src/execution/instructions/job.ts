import type { Firing } from './firing.js';
import type { Deliverable } from './instruction.js';
import type { Owner } from './owner.js';
import type { PriceMoveLimit } from './price-move.js';
import type { Verdict } from './reasons.js';
import type { TradeSettings } from './settings.js';
import type { Signal } from './signal.js';

/** One instruction for one account, with all that is needed to carry it out after its owner has changed or gone. */
export interface DeliveryJob {
  owner: Owner;
  instruction: Deliverable;
  firing: Firing;
  /** Left out, its sender's own time and price are its signal. */
  signal?: Signal;
  settings: TradeSettings;
  /** Of a caller's idempotency key. By this it is known again after a restore, whoever gives it then. */
  keyHash?: string;
  /** Nothing is opened after this. */
  enterByMs: number;
  /** Nothing is opened further from the instruction's `signalPrice`, or without one. */
  maxMove?: PriceMoveLimit;
  /** Why it may not open anything, if that was known on arrival. Its closing part goes ahead. */
  barred?: Verdict;
  /** Why a `modify` may do no more than tighten stops and set targets. */
  tightensOnly?: Verdict;
  /** It closes, cancels or changes on the whole account, hand trades included, and not only what its owner opened. */
  wholeAccount?: true;
  /** A person has approved its entry, up to this many lots. */
  approvedLots?: number;
  /** Its caller stops waiting for an answer then, so a later failure is told in a notice. */
  unattendedFromMs?: number;
  /** It is worked out and traced, and nothing is sent. */
  dry?: true;
}

export function reachesWholeAccount({ wholeAccount, instruction }: DeliveryJob): boolean {
  return wholeAccount === true && ['close', 'close_all', 'cancel', 'modify'].includes(instruction.action);
}

export function slippageOf({ instruction, settings }: DeliveryJob): number | undefined {
  return instruction.slippage ?? settings.slippage;
}

export function commentOf({ instruction }: DeliveryJob): string {
  return instruction.comment ?? instruction.tag ?? '';
}
