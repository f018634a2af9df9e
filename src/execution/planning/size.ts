/** How many lots an entry is for, with the sum written out for the trace. */
import Big from 'big.js';
import type { AccountInfo, SymbolSpec } from '../../trading/records.js';
import { lotsForSize, lotsOnStep, measureOf, type Size, type SizeBasis } from '../../trading/sizing.js';
import { verdict, type Verdict } from '../instructions/reasons.js';
import { DEFAULT_MAX_LOTS, type TradeSettings } from '../instructions/settings.js';

/** `share` takes a fraction of a size. `exact` is lots that a strategy has worked out, with the multiplier in them. */
export type WantedSize = ((Size | { kind: 'default' }) & { share?: Big }) | { kind: 'exact'; lots: Big; sum: string };

const UNMEASURED = {
  loss: verdict('invalid_stops', 'The size is a risk, which needs a stop loss. Add `sl`, or size it in lots.'),
  money: verdict('no_price', 'The terminal could not say what one lot needs or is worth. Size it in lots.'),
};

interface SizeFacts extends SizeBasis {
  settings: TradeSettings;
  spec: SymbolSpec;
}

export function sizeEntry(wanted: WantedSize, facts: SizeFacts): { lots: number; sum: string } | Verdict {
  const { settings, spec } = facts;
  const base = baseLots(wanted, facts);
  if (!base) return measureOf(wanted) === 'loss' ? UNMEASURED.loss : UNMEASURED.money;

  const factors = wanted.kind === 'exact' ? [] : factorsOf(settings, wanted.share);
  const exact = factors.reduce((lots, { by }) => lots.times(by), base.lots);
  const scaled = factors.map(({ name, by }) => ` x ${name} ${by.prec(6).toFixed()}`).join('');
  const lots = lotsOnStep(exact, spec);
  const rounded = exact.eq(lots) ? '' : `, rounded down to ${lots} in steps of ${spec.volume_step}`;
  const isStated = (wanted.kind === 'lots' || wanted.kind === 'default') && factors.length === 0;
  const result = isStated ? '' : ` = ${exact.round(4, Big.roundDown).toFixed()} lots`;
  const sum = `${base.sum}${scaled}${result}${rounded}.`;

  const maxLots = settings.maxLots ?? DEFAULT_MAX_LOTS;
  if (lots < spec.volume_min) return verdict('size_too_small', `${sum} The broker's minimum is ${spec.volume_min}.`);
  if (lots > maxLots) return verdict('size_too_large', `${sum} The target's maxLots is ${maxLots}.`);
  if (lots > spec.volume_max) return verdict('size_too_large', `${sum} The broker's maximum is ${spec.volume_max}.`);
  return { lots, sum };
}

/** A size by risk moves with the price, and must not grow past what a person was shown. */
export function withinApproval(sized: { lots: number; sum: string }, approvedLots = Infinity): typeof sized {
  if (sized.lots <= approvedLots) return sized;
  return { lots: approvedLots, sum: `${sized.sum} It is kept to the ${approvedLots} lots that were approved.` };
}

function factorsOf({ multiplier = 1 }: TradeSettings, share = Big(1)): { name: string; by: Big }[] {
  const factors = [
    { name: 'the multiplier', by: Big(multiplier) },
    { name: "this add's share", by: share },
  ];
  return factors.filter(({ by }) => !by.eq(1));
}

function baseLots(wanted: WantedSize, facts: SizeFacts): { lots: Big; sum: string } | undefined {
  if (wanted.kind === 'exact') return wanted;
  if (wanted.kind !== 'default') return lotsForSize(wanted, facts);
  const { volume_min } = facts.spec;
  return { lots: Big(volume_min), sum: `${volume_min} lots (the symbol's minimum)` };
}

/** `margin` is null where the terminal cannot tell, and then the broker is left to judge. */
export function refuseMargin(lots: number, margin: number | null, info: AccountInfo): Verdict | undefined {
  if (margin === null || margin <= info.margin_free) return undefined;
  return verdict(
    'no_margin',
    `${lots} lots need ${margin} ${info.currency} of margin, and ${info.margin_free} is free.`,
  );
}
