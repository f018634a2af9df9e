/** What a follower opens for a `copy` instruction, once it has closed what its leader no longer holds. */
import Big from 'big.js';
import { difference, sum, type VolumeRules } from '../../trading/grid.js';
import type { Instrument, Level, Quote } from '../../trading/levels.js';
import { dealingPrice } from '../../trading/records.js';
import { lotsOnStep } from '../../trading/sizing.js';
import { widestLevels } from '../../trading/stops.js';
import type { Side } from '../../trading/vocabulary.js';
import type { LeaderFill } from '../instructions/copy.js';
import type { CopyInstruction } from '../instructions/instruction.js';
import { describeLimit, moveBeyond, type PriceMoveLimit } from '../instructions/price-move.js';
import { isVerdict, verdict, type Verdict } from '../instructions/reasons.js';
import {
  copiedOn,
  fractionsOf,
  netLots,
  sideOfLots,
  signed,
  tradableLots,
  withPart,
  withShare,
  within,
  type CopyMemory,
  type SentCopy,
} from '../lanes/copy-memory.js';
import { lotsToCopy, sizeCopy, type FollowerFigures, type SizedPart } from './copy-size.js';
import type { WantedSize } from './size.js';

export const LEADER_CLOSED = verdict('voided', 'The leader closed the position before its copy could be opened.');
const ENDED = verdict('stopped_out', 'The follower has closed this copy by itself, so nothing more of it is opened.');
const NOTHING_LACKING = verdict('already_there', "The follower holds its share of the leader's positions already.");

/** How far a delivery has come with its `copy` instruction. */
export interface CopyProgress {
  /** The signed lots by which it has changed what the lane is to hold. It opens no more than that. */
  change: number;
  /** Its fill is in the lane's shares for good, because the fill first had to close something. */
  counted?: true;
}

interface CopyFacts extends Omit<FollowerFigures, 'spec'> {
  instruction: CopyInstruction;
  progress: CopyProgress;
  memory: CopyMemory;
  /** The lane's signed lots. */
  held: number;
  instrument: Instrument;
  quote: Quote;
  maxLots: number;
  /** The most by which a person has approved that it changes the lane. */
  approvedLots?: number;
}

export interface CopyOrder {
  side: Side;
  size: WantedSize;
  levels: { sl?: Level; tp?: Level };
  sent: SentCopy;
}

/** `memory` is to be stored with the outcome. With an order, that is only if the order is sent. */
export type CopyPlan = { memory: CopyMemory } & (
  { verdict: Verdict } | { order: CopyOrder } | { closesFirst: CopyProgress; note: string }
);

export function planCopy(facts: CopyFacts): CopyPlan {
  const { instruction, progress, held, instrument } = facts;
  const { spec } = instrument;
  const fill = progress.counted ? undefined : instruction.fill;
  const before = fill?.topUp ? forgetTooSmall(facts.memory, fill, spec) : facts.memory;
  const part = fill && partOf(fill, before, facts);
  if (part && isVerdict(part) && !(fill.topUp && part.reason === 'already_there'))
    return { memory: facts.memory, verdict: part };

  const rules = { volume_min: spec.volume_min, volume_max: spec.volume_max, volume_step: spec.volume_step };
  const added = part && !isVerdict(part) ? keptToApproval(part, { ...before, rules }, facts) : undefined;
  const memory = added ? withPart({ ...before, rules }, added) : before;
  const net = netLots(memory);
  const change = sum([progress.change, net, -netLots(before)]);
  // On a netting account the copy of a hedge takes lots off the position, and may go on to turn it round.
  if (added && within(held, net) !== held)
    return { memory, closesFirst: { change, counted: true }, note: `Size: ${describe(added)}` };

  const side = sideOfLots(net);
  const lots = side ? lotsToOpen(memory, side, held, instruction.fill?.topUp ? net : change) : 0;
  if (!side || tradableLots(lots, rules) === 0) return { memory, verdict: whyNoOrder(added, lots, rules) };
  const sent = { orderLots: signed(side, lots), ...(added && { fractions: fractionsOf(memory, added) }) };
  const size = sizeOf(lots, added, `The copy is to hold ${Math.abs(net)} lots and holds ${Math.abs(held)}`, rules);
  return { memory, order: { side, size, sent, levels: levelsOf(instruction, memory, side) } };
}

/** The part itself is cut, and not only its order, since on a netting account it can close lots too. */
function keptToApproval(part: SizedPart, memory: CopyMemory, { approvedLots }: CopyFacts): SizedPart {
  const change = Math.abs(difference(netLots(withPart(memory, part)), netLots(memory)));
  if (approvedLots === undefined || change <= approvedLots || part.lots <= approvedLots) return part;
  const copiedLots = Big(part.copiedLots).times(approvedLots).div(part.lots).toNumber();
  return { ...part, lots: approvedLots, copiedLots, sum: `${describe(part)} Of that, the part that was approved` };
}

/** A share that was too small to open is sized afresh when someone asks, since its sizing may have been raised. */
function forgetTooSmall(memory: CopyMemory, { position }: LeaderFill, rules: VolumeRules): CopyMemory {
  return withShare(memory, position, ({ lots }) => (tradableLots(lots, rules) > 0 ? {} : { lots: 0, copiedLots: 0 }));
}

function partOf(fill: LeaderFill, { shares }: CopyMemory, facts: CopyFacts): SizedPart | Verdict {
  const { instruction, instrument, quote, maxLots } = facts;
  const share = shares.find(({ position }) => position === fill.position);
  const stated = instruction.positions.find(({ id }) => id === fill.position);
  if (!share || !stated) return LEADER_CLOSED;
  if (share.ended) return ENDED;
  const leaderLots = lotsToCopy(fill, stated.lots, share);
  const part = sizeCopy(instruction.sizing, fill, leaderLots, share, { ...facts, spec: instrument.spec });
  const moved = refuseMove(fill, instruction.maxMove, quote, instrument);
  if (moved || isVerdict(part)) return moved ?? part;
  if (lotsOnStep(part.lots, instrument.spec) <= maxLots) return part;
  return verdict('size_too_large', `${describe(part)} The follower opens at most ${maxLots} lots at a time.`);
}

/** It goes by the leader's side of the quote, so that the spread does not count against a follower that reverses. */
function refuseMove(fill: LeaderFill, limit: PriceMoveLimit | undefined, quote: Quote, { pipSize }: Instrument) {
  if (!limit) return undefined;
  const price = dealingPrice(fill.side, quote);
  const move = moveBeyond(limit, fill.price, price, pipSize);
  if (!move) return undefined;
  const found = `The follower's price, ${price}, is ${move} from the leader's, ${fill.price}`;
  return verdict('price_moved', `${found}, and the copier allows ${describeLimit(limit)}.`);
}

/** Never more than this instruction's own `change`, so that it does not make up for an entry that was too late. */
function lotsToOpen(memory: CopyMemory, side: Side, held: number, change: number): number {
  const unended = memory.shares.filter((share) => share.side === side && !share.ended);
  const allowed = sum(unended.map(({ lots }) => tradableLots(lots, memory.rules)));
  const lacking = signed(side, difference(netLots(memory), held));
  return Math.max(0, Math.min(lacking, signed(side, change), allowed));
}

function whyNoOrder(part: SizedPart | undefined, lots: number, rules: VolumeRules): Verdict {
  const minimum = `The broker's minimum is ${rules.volume_min}.`;
  if (part && tradableLots(part.lots, rules) === 0) return verdict('size_too_small', `${describe(part)} ${minimum}`);
  return lots > 0 ? verdict('size_too_small', `The follower lacks ${lots} lots. ${minimum}`) : NOTHING_LACKING;
}

function sizeOf(lots: number, part: SizedPart | undefined, standing: string, rules: VolumeRules): WantedSize {
  if (part && lotsOnStep(part.lots, rules) === lots) return { kind: 'exact', lots: Big(part.lots), sum: part.sum };
  return { kind: 'exact', lots: Big(lots), sum: `${part ? `${describe(part)} ` : ''}${standing}, so this order` };
}

function describe({ sum, lots }: SizedPart): string {
  return `${sum} = ${Big(lots).round(10).round(4, Big.roundDown).toFixed()} lots.`;
}

function levelsOf({ positions }: CopyInstruction, memory: CopyMemory, side: Side): CopyOrder['levels'] {
  const { sl, tp } = widestLevels(side, copiedOn(side, positions, memory));
  return { ...(sl > 0 && { sl: { unit: 'price', value: sl } }), ...(tp > 0 && { tp: { unit: 'price', value: tp } }) };
}
