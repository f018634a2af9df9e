/** What planning an entry comes to. */
import type { Instrument } from '../../trading/levels.js';
import type { Position } from '../../trading/records.js';
import type { Side } from '../../trading/vocabulary.js';
import { verdict, type Verdict } from '../instructions/reasons.js';
import type { SentCopy } from '../lanes/copy-memory.js';
import type { Lane, NettedOff, Ownership } from '../lanes/ownership.js';
import type { CopyProgress } from '../planning/copy-plan.js';
import type { EntryPlacement } from '../planning/entry-plan.js';
import type { NextMemory } from '../planning/entry-room.js';
import type { PlannedStep } from '../steps/step.js';
import type { Opened } from './progress.js';

export const UNSETTLED = verdict(
  'unresolved',
  'An earlier trade on this symbol is not settled yet. The entry waits for it.',
);

interface OnLane {
  lane: Lane;
  /** The keys of the holdings that the instruction takes as its own. */
  adopted: string[];
  memory?: NextMemory;
}

interface AlreadyThere extends OnLane {
  verdict: Verdict;
}

/** A copy that has to take lots off its netted position before it can open anything. */
interface ClosesFirst {
  closesFirst: CopyProgress;
}

export interface PlannedOrder {
  side: Side;
  lots: number;
  placement: EntryPlacement;
  step: PlannedStep;
  opened: Opened;
  instrument: Instrument;
  /** The netted position that it adds to. */
  addsTo?: Position;
  earlierLevels?: { sl: number; tp: number };
  mayGoBare: boolean;
  /** Why it only closes a netted position, and opens none of what it was to open beyond that. */
  skipped?: Verdict;
}

export interface PlannedEntry extends OnLane, PlannedOrder {
  netting: boolean;
  /** The lane's opposite position, which it will close or reduce. */
  against?: Pick<NettedOff, 'oldLots' | 'oldFiring'>;
  copy?: SentCopy;
}

export interface EntryPlanning<Outcome = PlannedEntry | AlreadyThere | ClosesFirst | Verdict> {
  /** A verdict of `unresolved` means to wait, and any other to give up. */
  outcome: Outcome;
  /** With the lanes that were read. */
  ownership?: Ownership;
  notes?: string[];
}
