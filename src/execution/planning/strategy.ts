/** What a strategy's stated position means for a lane, in lots. */
import Big from 'big.js';
import type { Side } from '../../trading/vocabulary.js';
import { sideOfStance, type Stance, type StrategyInstruction } from '../instructions/instruction.js';
import { verdict, type Verdict } from '../instructions/reasons.js';
import type { TradeSettings } from '../instructions/settings.js';
import type { StrategyMemory } from '../lanes/ownership.js';
import type { WantedSize } from './size.js';

type Ratio = StrategyMemory['ratio'];

/** One fill of a strategy that leaves it in a position. */
interface Fill {
  kind: 'opening' | 'add' | 'reduction';
  side: Side;
  contracts: number;
  /** On this side. */
  contractsBefore: number;
  /** Of a position that the lane has followed since it opened. */
  memory?: StrategyMemory;
}

/** Undefined when the strategy is flat. What the message leaves out is taken from what it last stated. */
export function fillOf({ position }: StrategyInstruction, remembered: StrategyMemory | undefined): Fill | undefined {
  const side = sideOfStance(position.to);
  if (!side) return undefined;
  const memory = remembered?.side === side ? remembered : undefined;
  const contracts = position.size ?? memory?.contracts ?? 1;
  const continues = position.from ? position.from === position.to : memory !== undefined;
  const contractsBefore = continues ? (position.fromSize ?? memory?.contracts ?? 0) : 0;
  const kind = !continues ? 'opening' : contracts > contractsBefore ? 'add' : 'reduction';
  return { kind, side, contracts, contractsBefore, memory };
}

function lotsFor(contracts: Big.BigSource, ratio: Ratio): Big {
  return Big(contracts).times(ratio.lots).div(ratio.contracts);
}

/** Undefined while nothing says what a contract is worth. Contracts are never simply read as lots. */
function ratioOf(
  fill: Fill,
  { size }: StrategyInstruction,
  settings: TradeSettings,
  heldLots: number,
): Ratio | undefined {
  const scaled = (lots: number) =>
    Big(lots)
      .times(settings.multiplier ?? 1)
      .toNumber();
  if (settings.lotsPerContract) return { lots: scaled(settings.lotsPerContract), contracts: 1 };
  if (fill.kind !== 'opening') {
    const taken = heldLots > 0 && fill.contractsBefore > 0;
    return fill.memory?.ratio ?? (taken ? { lots: heldLots, contracts: fill.contractsBefore } : undefined);
  }
  // An opening that finds the lane in position: the exit before it was lost.
  if (heldLots === 0) return undefined;
  const fixed = size ?? settings.size;
  if (fixed?.kind === 'lots') return { lots: scaled(fixed.value), contracts: fill.contracts };
  return { lots: fill.memory?.ratio.lots ?? heldLots, contracts: fill.contracts };
}

/** The most that the lane is to hold after this fill. */
export function statedLots(fill: Fill, instruction: StrategyInstruction, settings: TradeSettings, heldLots: number) {
  const ratio = ratioOf(fill, instruction, settings, heldLots);
  return ratio ? lotsFor(fill.contracts, ratio) : Big(heldLots);
}

interface Addition {
  size: WantedSize | Verdict;
  /** Where it is not to be taken from the size that comes out. */
  ratio?: Ratio;
}

export function additionFor(
  fill: Fill,
  instruction: StrategyInstruction,
  settings: TradeSettings,
  heldLots: number,
): Addition {
  const ratio = ratioOf(fill, instruction, settings, heldLots);
  if (fill.kind === 'reduction') {
    const size =
      heldLots > 0 ? ALREADY_THERE : verdict('nothing_open', 'The lane is flat, and a reduction opens nothing.');
    return { size, ratio };
  }
  if (fill.kind === 'add' && fill.memory && heldLots === 0) {
    const text = 'The lane was closed from outside, so adds are ignored until the strategy goes flat or flips.';
    return { size: verdict('stopped_out', text), ratio };
  }
  const ownContracts = Big(fill.contracts).minus(fill.contractsBefore);
  if (!ratio) {
    const size = instruction.size ?? settings.size ?? { kind: 'default' };
    // The opening was missed. Given the whole size, a small add would set a ratio that blows up every later one.
    const isSmallAdd = ownContracts.lt(fill.contractsBefore);
    return { size: isSmallAdd ? { ...size, share: ownContracts.div(fill.contractsBefore) } : size };
  }

  const stated = lotsFor(fill.contracts, ratio);
  const own = lotsFor(ownContracts, ratio);
  const lacking = stated.minus(heldLots);
  if (lacking.round(10).lte(0)) return { size: ALREADY_THERE, ratio };
  const worth = (contracts: Big) =>
    `${contracts.toFixed()} ${contracts.eq(1) ? 'contract' : 'contracts'} x ${lotsFor(1, ratio).prec(6).toFixed()} lots`;
  const held = heldLots > 0 ? ` - ${heldLots} lots held` : '';
  const size: WantedSize = lacking.gt(own)
    ? { kind: 'exact', lots: own, sum: `This fill's ${worth(ownContracts)}` }
    : { kind: 'exact', lots: lacking, sum: `${worth(Big(fill.contracts))}${held}` };
  return { size, ratio };
}

const ALREADY_THERE = verdict('already_there', 'The lane holds the stated position already.');

/** A note for the trace, if the strategy believed something else than the lane holds. */
export function disagreement({ position: { from } }: StrategyInstruction, held: readonly Side[]): string | undefined {
  const actual: Stance = held.length === 0 ? 'flat' : held.includes('buy') ? 'long' : 'short';
  if (from === undefined || from === actual) return undefined;
  return `The strategy says from ${from}, but the lane is ${actual}: the two disagree. Going by the lane.`;
}
