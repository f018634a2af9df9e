/** How a follower's copies are sized, in a trader's words, and what that comes to for one trade. */
import Big from 'big.js';
import type { CopySizing } from '../../../src/execution/instructions/copy';
import { floorToStep } from '../../../src/trading/grid';
import { counted } from '../../../src/wording/for-person';
import { money } from '../ui/format';

type Mode = CopySizing['mode'];

/** Most symbols trade in hundredths of a lot, which is near enough for an example. */
const USUAL_STEP = 0.01;

export const SIZING_LABELS: Record<Mode, string> = {
  equity: 'In proportion to equity',
  balance: 'In proportion to balance',
  lots: 'The same lots as the leader',
  fixed: 'A fixed size',
  risk: 'A percent at risk',
};

export const SIZING_HINTS: Record<Mode, string> = {
  equity: 'Twice the equity trades twice the lots. With a multiplier of 1, all gain or lose the same percent.',
  balance: 'Twice the balance trades twice the lots. Open profit and loss do not count.',
  lots: 'Whatever the follower has in its account.',
  fixed: 'The same lots for every entry, whatever size the leader trades.',
  risk: "Each copy loses this share of the follower's account at the leader's stop loss. It needs a stop, set within the age limit.",
};

export function describeSizing({ mode, multiplier }: CopySizing): string {
  if (mode === 'fixed') return `${counted(multiplier, 'lot')} for each entry`;
  if (mode === 'risk') return `${multiplier}% at risk on each entry`;
  if (mode === 'lots' && multiplier !== 1) return `The leader's lots, times ${multiplier}`;
  return multiplier === 1 ? SIZING_LABELS[mode] : `${SIZING_LABELS[mode]}, times ${multiplier}`;
}

export interface Funds {
  currency: string | null;
  balance: number | null;
  equity: number | null;
}

export interface ExampleTerms {
  sizing: CopySizing;
  reverse?: boolean;
  maxLots: number;
}

/** What a follower does when its leader buys `leaderLots`. It goes after the follower's name. */
export function exampleCopy(terms: ExampleTerms, leaderLots: number, leader?: Funds, follower?: Funds): string {
  const { mode, multiplier } = terms.sizing;
  const trades = terms.reverse ? 'sells' : 'buys';
  if (mode === 'fixed') return sized(Big(multiplier), terms);
  if (mode === 'lots') return sized(Big(leaderLots).times(multiplier), terms);
  if (mode === 'risk') {
    if (follower?.balance == null || follower.equity === null) return `${trades} what loses ${multiplier}% at the stop`;
    const loss = Big(Math.min(follower.balance, follower.equity)).times(multiplier).div(100);
    return `${trades} what loses ${money(loss.toNumber(), follower.currency)} at the stop`;
  }
  const [ours, theirs] = [follower?.[mode], leader?.[mode]];
  if (ours == null || !theirs || theirs < 0)
    return `${trades} in proportion to its ${mode}, once both accounts have one`;
  if (follower?.currency !== leader?.currency)
    return `${trades} in proportion to its ${money(ours, follower?.currency)}, at the exchange rate of the moment`;
  const lots = Big(leaderLots).times(multiplier).times(ours).div(theirs);
  return `${sized(lots, terms)} (its ${mode} is ${money(ours, follower?.currency)})`;
}

function sized(exact: Big, { reverse, maxLots }: ExampleTerms): string {
  const lots = floorToStep(exact, USUAL_STEP);
  if (lots < USUAL_STEP) return `skips it: its share is under ${USUAL_STEP} lots`;
  if (lots > maxLots)
    return `skips it: ${counted(lots, 'lot')} is above its largest size of ${counted(maxLots, 'lot')}`;
  return `${reverse ? 'sells' : 'buys'} ${counted(lots, 'lot')}`;
}
