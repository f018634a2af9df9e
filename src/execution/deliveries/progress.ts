import type { Ticket } from '../../trading/records.js';
import type { Side } from '../../trading/vocabulary.js';
import type { Holding, Lane } from '../lanes/lanes.js';
import type { Job } from '../planning/job.js';
import type { Prices } from '../planning/levels.js';
import type { Verdict } from '../planning/reasons.js';
import type { NextMemory } from '../planning/standing.js';
import type { PlannedStep } from '../planning/step.js';

/** A trade that was stored before it was taken. Whoever finds it submits it, and its key makes that one request. */
export interface Step extends PlannedStep {
  number: number;
  request?: string;
}

export interface EntryProgress {
  /** Its request's, and its holding's. */
  key: string;
  lane: Omit<Lane, 'holdings' | 'strategy'>;
  side: Side;
  /** The levels that its position is to have, and the price that they were counted from. */
  prices: Prices;
  countedFrom: number;
  /** A netted position's own, which an order without levels would remove. */
  earlierLevels?: { sl: number; tp: number };
  mayGoBare: boolean;
  strategy?: NextMemory;
  filledAt?: number;
  /** When the delivery learnt of the fill. */
  filledMs?: number;
  /** The lane's holdings in the netted position that a bare entry adds to. */
  addedTo?: Holding[];
}

/** What a delivery has done so far. With the lanes and the terminal's lists, it is all that decides the next step. */
export interface Progress {
  /** The ids of its requests: all of them, or of a long run of retries the first and the last. */
  requests: string[];
  stepCount: number;
  /** Those without an outcome. */
  steps: Step[];
  /** In a row. */
  setbacks: number;
  /** Something was opened, closed or changed. */
  acted: boolean;
  /** By symbol and side. */
  closedLots: Record<string, number>;
  /** The orders and positions that it has cancelled or modified, or given up on. */
  dealtWith: Ticket[];
  /** Something that went wrong and did not end it. */
  blemish?: Verdict;
  /** Of a TradersPost strategy's order, the quantity that opens. */
  opens?: number;
  /** Its `add` is in that strategy's total. */
  counted?: true;
  /** An earlier alert's entry that only closed a netted position, and that this exit goes on to open. */
  reopening?: Job;
  entry?: EntryProgress;
  /** The broker refused levels on the opening order, so they are set after the fill. */
  bare?: true;
  /** It is closing the position that it opened, whose stop could not be set. */
  undoing?: Ticket;
  /** It had finished, and was taken up again for an entry that showed up late: to close it, or to set its levels. */
  revived?: true;
  toldOwner?: true;
}

export const NO_PROGRESS: Progress = {
  requests: [],
  stepCount: 0,
  steps: [],
  setbacks: 0,
  acted: false,
  closedLots: {},
  dealtWith: [],
};

export function stepKey(delivery: string, number: number): string {
  return `hk:${delivery}:${number}`;
}
