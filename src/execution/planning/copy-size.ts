/** A follower's lots for a fill of its leader, before rounding, with the sum written out. */
import Big from 'big.js';
import { difference, roundMoney } from '../../trading/grid.js';
import type { AccountInfo, SymbolSpec } from '../../trading/records.js';
import { lotsForSize, lotsOnStep } from '../../trading/sizing.js';
import type { CopySizing, LeaderFigures, LeaderFill } from '../instructions/copy.js';
import { isVerdict, verdict, type Verdict } from '../instructions/reasons.js';
import { tradableLots, type CopyPart, type CopyShare } from '../lanes/copy-memory.js';

/** An add keeps the ratio of its position, unless the follower's funds have fallen to less than this part of it. */
const RATIO_TOLERANCE = 0.9;

/** Two equities are read a moment apart and at two brokers' prices, so their ratio is no more exact than this. */
const EQUITY_NOISE = { ofSize: 0.001, ofStep: 0.1 };

const NO_STOP = verdict('invalid_stops', "The copy is sized by risk, and the leader's position has no stop loss.");
const UNPRICED = verdict('no_price', 'A terminal could not say what one lot is worth, so the copy cannot be sized.');
const NO_FUNDS = verdict('invalid', "The leader's funds are not above 0, so no copy can be sized in proportion.");
const COPIED = verdict('already_there', 'The follower has its share of this position already.');

export interface FollowerFigures {
  info: Pick<AccountInfo, 'balance' | 'equity' | 'currency'>;
  spec: SymbolSpec;
  /** What one lot loses at the leader's stop. Read only for a copy that is sized by risk. */
  lossPerLot?: number;
}

interface Worked {
  lots: Big;
  sum: string;
}

export interface SizedPart extends CopyPart {
  sum: string;
}

/** `leaderLots` are those of the fill that are still open and not copied yet. */
export function sizeCopy(
  sizing: CopySizing,
  fill: LeaderFill,
  leaderLots: number,
  share: CopyShare,
  follower: FollowerFigures,
): SizedPart | Verdict {
  const isHeld = tradableLots(share.lots, follower.spec) > 0;
  const sizesEachOrder = sizing.mode === 'fixed' || sizing.mode === 'risk';
  if (Big(leaderLots).round(10).lte(0) || (sizesEachOrder && isHeld && (fill.continues ?? fill.topUp))) return COPIED;

  const worked = sizesEachOrder
    ? sizeOfOrder(sizing, Big(leaderLots).div(fill.lots), follower)
    : inProportion(sizing, fill.leader, leaderLots, isHeld ? share : undefined, follower);
  if (isVerdict(worked)) return worked;
  const { lots, sum } = sizing.mode === 'equity' && !isHeld ? withoutNoise(worked, follower.spec) : worked;
  return { position: share.position, copiedLots: leaderLots, lots: lots.toNumber(), sum };
}

/** Otherwise an account that is a few cents behind its leader would skip a copy of 0.01 lots, and take 0.99 for 1. */
function withoutNoise(worked: Worked, spec: SymbolSpec): Worked {
  const below = lotsOnStep(worked.lots, spec);
  const above = Big(below).plus(spec.volume_step);
  const lacking = above.minus(worked.lots);
  const isNoise =
    lacking.lt(above.times(EQUITY_NOISE.ofSize)) && lacking.lt(Big(spec.volume_step).times(EQUITY_NOISE.ofStep));
  return isNoise ? { lots: above, sum: `${worked.sum} + under 0.1% to reach a whole step` } : worked;
}

/** What is left of a fill that waited while the leader closed some of its position. */
export function lotsToCopy(fill: LeaderFill, leaderLotsThen: number, { leaderLots, copiedLots }: CopyShare): number {
  const uncopied = difference(leaderLots, copiedLots);
  if (fill.topUp) return uncopied;
  const left = Big(fill.lots).times(Math.min(leaderLots, leaderLotsThen)).div(leaderLotsThen);
  return Math.min(left.toNumber(), uncopied);
}

function sizeOfOrder({ mode, multiplier: value }: CopySizing, left: Big, follower: FollowerFigures): Worked | Verdict {
  const kind = mode === 'fixed' ? 'lots' : 'risk_percent';
  const whole = lotsForSize({ kind, value }, { info: follower.info, perLot: follower.lossPerLot });
  return whole ? scaled(whole, [{ name: 'the part that the leader still holds', by: left }]) : NO_STOP;
}

function inProportion(
  { mode, multiplier }: CopySizing,
  leader: LeaderFigures,
  leaderLots: number,
  held: CopyShare | undefined,
  { info, spec }: FollowerFigures,
): Worked | Verdict {
  const factors = [{ name: 'the multiplier', by: Big(multiplier) }];
  const contracts = { name: 'the ratio of contract sizes', by: Big(leader.spec.contract_size).div(spec.contract_size) };
  if (mode !== 'equity' && mode !== 'balance') factors.push(contracts);
  else {
    if (leader[mode] <= 0) return NO_FUNDS;
    const funds = `${roundMoney(info[mode])} ${info.currency} to ${roundMoney(leader[mode])} ${leader.currency}`;
    factors.push({ name: `the ratio of ${mode} (${funds})`, by: Big(Math.max(0, info[mode])).div(leader[mode]) });
    const isSameMoney = info.currency === leader.currency && spec.currency_profit === leader.spec.currency_profit;
    const lotValues = isSameMoney ? contracts : ratioOfLotValues(leader.spec, spec);
    if (!lotValues) return UNPRICED;
    factors.push(lotValues);
  }

  const ofLeader = { lots: Big(leaderLots), sum: `The leader's ${Big(leaderLots).round(8).toFixed()} lots` };
  const fresh = scaled(ofLeader, factors);
  if (!held || held.copiedLots === 0) return fresh;
  const ratio = Big(held.lots).div(held.copiedLots);
  const asBefore = scaled(ofLeader, [{ name: "the position's ratio", by: ratio }]);
  return fresh.lots.lt(asBefore.lots.times(RATIO_TOLERANCE)) ? fresh : asBefore;
}

/** Each tick value is in its own account's currency, so their ratio covers the contract sizes and the exchange rate. */
function ratioOfLotValues(leader: LeaderFigures['spec'], follower: LeaderFigures['spec']) {
  if (leader.tick_value <= 0 || follower.tick_value <= 0) return undefined;
  const perUnit = ({ tick_value, tick_size }: typeof leader) => Big(tick_value).div(tick_size);
  return { name: 'the ratio of what a lot earns', by: perUnit(leader).div(perUnit(follower)) };
}

function scaled(base: Worked, factors: readonly { name: string; by: Big }[]): Worked {
  return factors
    .filter(({ by }) => !by.eq(1))
    .reduce(
      ({ lots, sum }, { name, by }) => ({ lots: lots.times(by), sum: `${sum} x ${name} ${by.prec(6).toFixed()}` }),
      base,
    );
}
