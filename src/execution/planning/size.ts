/** How many lots an entry is for, with the sum written out for the trace. */
import Big from 'big.js';
import { floorToStep, roundMoney } from '../../trading/grid.js';
import type { AccountInfo, SymbolSpec } from '../../trading/records.js';
import { riskForPercent } from '../../trading/sizing.js';
import type { Size } from '../instructions/instruction.js';
import { DEFAULT_MAX_LOTS, type TargetSettings } from '../instructions/settings.js';
import { verdict, type Verdict } from './reasons.js';

/** `share` takes a fraction of a size. `exact` is lots that a strategy has worked out, with the multiplier in them. */
export type WantedSize = ((Size | { kind: 'default' }) & { share?: Big }) | { kind: 'exact'; lots: Big; sum: string };

export type Measure = 'loss' | 'margin' | 'worth';

const MEASURES: Partial<Record<WantedSize['kind'], Measure>> = {
  risk_percent: 'loss',
  risk_amount: 'loss',
  margin_percent: 'margin',
  worth_amount: 'worth',
  worth_percent: 'worth',
};

/** What has to be known of one lot to turn this size into lots. */
export function measureOf({ kind }: WantedSize): Measure | undefined {
  return MEASURES[kind];
}

const UNMEASURED = {
  loss: verdict('invalid_stops', 'The size is a risk, which needs a stop loss. Add `sl`, or size it in lots.'),
  money: verdict('no_price', 'The terminal could not say what one lot needs or is worth. Size it in lots.'),
};

export interface SizeFacts {
  settings: TargetSettings;
  spec: SymbolSpec;
  info: Pick<AccountInfo, 'balance' | 'equity' | 'currency'>;
  /** What one lot loses at the stop, needs as margin or is worth: whichever `measureOf` names. */
  perLot?: number;
  /** What the lane holds on the entry's side. */
  heldLots?: number;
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

function factorsOf({ multiplier = 1 }: TargetSettings, share = Big(1)): { name: string; by: Big }[] {
  const factors = [
    { name: 'the multiplier', by: Big(multiplier) },
    { name: "this add's share", by: share },
  ];
  return factors.filter(({ by }) => !by.eq(1));
}

/** TradingView's numbers have binary tails, and 0.29999999999999993 means 0.3. */
export function lotsOnStep(lots: Big.BigSource, { volume_step }: Pick<SymbolSpec, 'volume_step'>): number {
  return floorToStep(Big(lots).round(10), volume_step);
}

function baseLots(wanted: WantedSize, facts: SizeFacts): { lots: Big; sum: string } | undefined {
  const { spec, info, perLot, heldLots = 0 } = facts;
  if (wanted.kind === 'exact') return wanted;
  if (wanted.kind === 'default')
    return { lots: Big(spec.volume_min), sum: `${spec.volume_min} lots (the symbol's minimum)` };

  const { kind, value } = wanted;
  const percentOf = (base: number) => Big(Math.max(0, base)).times(value).div(100);
  const dividing = (money: Big.BigSource, what: string, each: string) =>
    perLot
      ? {
          lots: Big(money).div(perLot),
          sum: `${roundMoney(money)} ${info.currency}${what} / ${roundMoney(perLot)} ${each}`,
        }
      : undefined;
  switch (kind) {
    case 'lots':
      return { lots: Big(value), sum: `${value} lots` };
    case 'lots_per_10000':
      return { lots: percentOf(info.balance).div(100), sum: `${value} lots for each 10000 of ${info.balance}` };
    case 'position_percent':
      return { lots: percentOf(heldLots), sum: `${value}% of the ${heldLots} lots held` };
    case 'risk_amount':
      return dividing(value, ' at risk', 'lost per lot at the stop');
    case 'risk_percent': {
      const what = ` at risk (${value}% of ${Math.min(info.balance, info.equity)})`;
      return dividing(Math.max(0, riskForPercent(value, info)), what, 'lost per lot at the stop');
    }
    case 'margin_percent':
      return dividing(percentOf(info.balance), ` of margin (${value}% of ${info.balance})`, 'of margin per lot');
    case 'worth_amount':
      return dividing(value, '', 'that a lot is worth');
    case 'worth_percent':
      return dividing(percentOf(info.equity), ` (${value}% of ${info.equity})`, 'that a lot is worth');
  }
}

/** `margin` is null where the terminal cannot tell, and then the broker is left to judge. */
export function refuseMargin(lots: number, margin: number | null, info: AccountInfo): Verdict | undefined {
  if (margin === null || margin <= info.margin_free) return undefined;
  return verdict(
    'no_margin',
    `${lots} lots need ${margin} ${info.currency} of margin, and ${info.margin_free} is free.`,
  );
}
