import type { MoneyClaim } from '../../orders/budgets/money-verdict.js';
import type { ExitRules } from '../../trading/exit-rules.js';
import type { VolumeRules } from '../../trading/grid.js';
import type { Prices } from '../../trading/levels.js';
import type { Ticket } from '../../trading/records.js';
import type { PlaceableOrderType, Side } from '../../trading/vocabulary.js';
import type { DeliveryJob } from '../instructions/job.js';
import type { Verdict } from '../instructions/reasons.js';
import type { SentCopy } from '../lanes/copy-memory.js';
import type { Holding, Lane } from '../lanes/ownership.js';
import type { CopyProgress } from '../planning/copy-plan.js';
import type { NextMemory } from '../planning/entry-room.js';
import type { PlannedStep } from '../steps/step.js';

/** A trade that one run stores and the next submits. Its key makes it one request, however often that happens. */
export interface StoredStep extends PlannedStep {
  number: number;
  request?: string;
}

export interface EntryProgress {
  /** The idempotency key of the entry, which also identifies the holding. */
  key: string;
  lane: Omit<Lane, 'holdings' | 'strategy'>;
  side: Side;
  /** The levels that its position is to have, and the price that they were counted from. */
  prices: Prices;
  countedFrom: number;
  /** The levels of the netted position that it adds to, which an order without levels would remove. */
  earlierLevels?: { sl: number; tp: number };
  /** If the broker rejects its levels, it may be sent again without them ("bare"). */
  mayGoBare: boolean;
  strategy?: NextMemory;
  copy?: SentCopy;
  filledAt?: number;
  /** When the delivery learnt of the fill. */
  filledMs?: number;
  /** The lane's holdings in the netted position that a bare entry adds to. */
  addedTo?: Holding[];
}

/** A credential's entry, for its answer: first as it was planned, then as the broker has it. A level of 0 is none. */
export interface Opened {
  symbol: string;
  type: PlaceableOrderType;
  lots: number;
  /** The lots of the opposite position that it closes first, on a netting account. */
  netsOff?: number;
  price: number;
  sl: number;
  tp: number;
  order?: Ticket;
  position?: Ticket;
  /** At the stop, in `currency`. Left out where it is not known. */
  loss?: number;
  currency: string;
  /** How the lots were worked out, as a sentence. */
  sizing: string;
  rules: ExitRules;
  /** To say what its ladder closes. `otherLots` are those of the netted position, and negative on the other side. */
  ladder?: VolumeRules & { otherLots: number };
}

/** The last market order that a delivery had filled. It outlives the request. What is not known is left out. */
export interface LastFill {
  kind: 'entry' | 'close';
  /** From the instruction's arrival to the broker's answer. */
  afterMs?: number;
  price?: number;
  signalPrice?: number;
  /** Above 0, the fill was worse than the signal. */
  slippagePips?: number;
}

/** What a `modify` made of one of the positions that it names. */
export interface PositionResult {
  /** The stop loss that it found there. */
  stopBefore?: number;
  /** The levels that the broker has taken. */
  set?: Pick<Prices, 'sl' | 'tp'>;
  /** Its new take-profit or ladder, in words. */
  target?: string;
  problem?: Verdict;
}

/** What a delivery has done so far. With the lanes and the terminal's lists, it is all that decides the next step. */
export interface Progress {
  /** The ids of its requests: all of them, or of a long run of retries the first and the last. */
  requests: string[];
  stepCount: number;
  /** The steps that have no outcome yet. */
  steps: StoredStep[];
  /** How many attempts have failed in a row. */
  setbacks: number;
  /** Something was opened, closed or changed. */
  acted: boolean;
  /** The lots that it has closed, by side and symbol. */
  closedLots: Record<string, number>;
  /** The orders and positions that it has cancelled or modified, or given up on. */
  dealtWith: Ticket[];
  /** What an instruction on the whole account found there, as last read. */
  gathered?: Lane[];
  /** By a position's identifier. */
  results?: Record<Ticket, PositionResult>;
  /** Something that went wrong and did not end it. */
  problem?: Verdict;
  /** Of a strategy's order, the quantity that opens. */
  opens?: number;
  /** Its quantity has been added to that strategy's total. */
  counted?: true;
  /** An earlier entry that only closed a netted position, and that this exit goes on to open. */
  reopening?: DeliveryJob;
  /** Set once a `copy` instruction has been recorded on its lane. */
  copy?: CopyProgress;
  entry?: EntryProgress;
  opened?: Opened;
  lastFill?: LastFill;
  /** Of a dry run: its owner's budget would have a person approve the entry. */
  needsApproval?: true;
  /** Of a dry run that passed: what the entry would take of its owner's budget in money. */
  claim?: MoneyClaim;
  /** The broker refused levels on the opening order, so they are set after the fill. */
  bare?: true;
  /** The position that it opened and is closing again, because its stop could not be set. */
  undoing?: Ticket;
  /** It had finished, and was taken up again for an entry that showed up late: to close it, or to set its levels. */
  revived?: true;
  /** Its notice has been sent, which is done only once. */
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
