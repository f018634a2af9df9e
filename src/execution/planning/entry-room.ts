/** What an entry makes of the lanes on its symbol: whether there is room for it, and how much it should add. */
import Big from 'big.js';
import { difference, sum } from '../../trading/grid.js';
import type { Position, Ticket } from '../../trading/records.js';
import { SIDES, plainName, type Side } from '../../trading/vocabulary.js';
import { firedAfter } from '../instructions/firing.js';
import type { EntryInstruction } from '../instructions/instruction.js';
import type { DeliveryJob } from '../instructions/job.js';
import { isCredential, withAdvice, type Owner, type Wording } from '../instructions/owner.js';
import { verdict, type Verdict } from '../instructions/reasons.js';
import type { LaneReading } from '../lanes/lane-reader.js';
import { isOpen, isSameLane, type Lane, type LaneName, type StrategyMemory } from '../lanes/ownership.js';
import type { LiveLane } from '../lanes/reconcile.js';
import { describeTag } from './nothing-open.js';
import type { WantedSize } from './size.js';
import { additionFor, fillOf } from './strategy.js';

/** `gone` holds the lots that a dry run would have closed first, by identifier. */
export function heldLots(lanes: readonly LiveLane[], side: Side, gone: ReadonlyMap<Ticket, number>): number {
  const owned = lanes.flatMap(({ positions }) => positions).filter(({ position }) => position.type === side);
  return sum(owned.map(({ position, lots }) => difference(lots, gone.get(position.identifier) ?? 0)));
}

export function heldSides(lanes: readonly LiveLane[]): Side[] {
  return SIDES.filter((side) => heldLots(lanes, side, new Map()) > 0);
}

/** The side of an entry that names none, because it adds to whatever its lane holds. */
export function sideToAddTo(lanes: readonly LiveLane[], { advice }: Wording): Side | Verdict {
  const [side, other] = heldSides(lanes);
  if (!side) return verdict('nothing_open', 'Its lane holds no position to add to.');
  return other ? verdict('ambiguous_side', withAdvice('Its lane holds both sides.', advice.bothSides)) : side;
}

/**
 * On a netting account keys, apps and people add to one position and reduce it together, as orders in the terminal do.
 * So a credential's entry joins the lane in which another holds the symbol, unless its own tag is to keep it apart.
 */
export function laneToJoin(name: LaneName, lanes: readonly Lane[]): Lane | undefined {
  if (!isCredential(name.owner)) return undefined;
  const open = lanes.filter((lane) => lane.symbol === name.symbol && isOpen(lane) && isCredential(lane.owner));
  return open.find(({ tag }) => name.tag === '' || tag === name.tag);
}

/**
 * A netting account has one position for a symbol, and it belongs to one lane at a time. Only a credential may trade
 * beside a position that no lane holds, such as one that was opened by hand.
 */
export function refuseSharing(
  name: LaneName,
  { lanes, positions }: LaneReading,
  wordingOf: (owner: Owner) => Wording,
): Verdict | undefined {
  const onSymbol = lanes.filter(({ lane }) => lane.symbol === name.symbol);
  const shares = isCredential(name.owner);
  const other = onSymbol.find((live) => !isSameLane(live.lane, name) && live.positions.length + live.orders.length > 0);
  const ownLots = onSymbol.find(({ lane }) => isSameLane(lane, name))?.positions[0]?.lots ?? 0;
  if (!other && (shares || (nettedPosition(name, positions)?.volume ?? 0) <= ownLots)) return undefined;
  const owner = other
    ? `another lane (${wordingOf(other.lane.owner).owner} ${other.lane.owner.id}, ${describeTag(other.lane)})`
    : `a position that no ${wordingOf(name.owner).instruction} of this lane opened`;
  const problem = `On this netting account ${plainName(name.symbol)} is taken by ${owner}. An entry would merge with it.`;
  const mayJoin = shares && other && isCredential(other.lane.owner);
  return verdict('symbol_shared', withAdvice(problem, mayJoin ? 'To let it, leave out the tag.' : undefined));
}

export function nettedPosition({ symbol }: LaneName, positions: readonly Position[]): Position | undefined {
  return positions.find((position) => position.symbol === symbol);
}

/** The lane's position on the other side, which an entry on a netting account closes before it opens anything. */
export function nettedAgainst(name: LaneName, side: Side, { lanes }: LaneReading) {
  const owned = lanes
    .find(({ lane }) => isSameLane(lane, name))
    ?.positions.find(({ position }) => position.type !== side);
  const [oldFiring] = (owned?.holdings ?? []).map(({ firing }) => firing).sort((a, b) => (firedAfter(a, b) ? -1 : 1));
  return owned && oldFiring && { oldLots: owned.lots, oldFiring };
}

/** What a strategy's lane is to remember once this entry has filled. Without a ratio, the fill sets one. */
export type NextMemory = Omit<StrategyMemory, 'ratio'> & { ratio?: StrategyMemory['ratio']; ownContracts: number };

interface Want {
  size: WantedSize | Verdict;
  memory?: NextMemory;
}

/** `opens` is the part of a strategy's order that is left once the old position is closed. */
export function wantOf(
  instruction: EntryInstruction,
  job: DeliveryJob,
  held: number,
  remembered: StrategyMemory | undefined,
  opens?: number,
): Want {
  const fill = instruction.action === 'strategy' && fillOf(instruction, remembered);
  if (fill) {
    const { size, ratio } = additionFor(fill, instruction, job.settings, held);
    const { side, contracts, contractsBefore } = fill;
    const ownContracts = Big(contracts).minus(contractsBefore).toNumber();
    return { size, memory: { firing: job.firing, side, contracts, ratio, ownContracts } };
  }
  if (instruction.action === 'reverse' && held > 0)
    return { size: verdict('already_there', 'The lane is on that side already.') };
  if (opens !== undefined) return { size: { kind: 'lots', value: opens } };
  return { size: instruction.size ?? job.settings.size ?? { kind: 'default' } };
}

export function memoryAfter(
  { ownContracts, ratio, ...stated }: NextMemory,
  filledLots: number,
): StrategyMemory | undefined {
  const known = ratio ?? (filledLots > 0 ? { lots: filledLots, contracts: ownContracts } : undefined);
  return known && { ...stated, ratio: known };
}
