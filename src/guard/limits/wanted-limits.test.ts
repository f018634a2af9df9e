import { describe, expect, it } from 'vitest';
import { validate } from '../../platform/api/validate.js';
import { warningsAbout } from './limit-warnings.js';
import { LimitsPatch, LimitsPut } from './setting.dto.js';
import { changedLimits, replacedLimits } from './wanted-limits.js';

const FTMO = { preset: 'ftmo-2-step', initial_balance: 100_000 };
const put = (body: object) => replacedLimits(validate(LimitsPut, body));
const patch = (before: object, body: object) => changedLimits(before, validate(LimitsPatch, body));

describe('a preset', () => {
  it.each([
    [{ buffer_percent: 10 }, { percent: 5, of: 'initial', basis: 'balance', buffer_percent: 10 }],
    [{ amount: 3000 }, { amount: 3000, of: 'initial', basis: 'balance', buffer_percent: 5 }],
    [{ buffer_percent: null }, { percent: 5, of: 'initial', basis: 'balance' }],
    [null, undefined],
  ])('with the daily loss %j beside it has %j', (daily_loss, result) => {
    expect(put({ ...FTMO, daily_loss })).toEqual({ ...put(FTMO), daily_loss: result });
  });

  it.each(['FTMO 2-Step', ' ftmo_2_step ', 'Ftmo2Step'])('is found as %j', (preset) => {
    expect(put({ ...FTMO, preset })).toEqual(put(FTMO));
  });

  it.each([
    [undefined, 10],
    [1, 10],
    ['2', 5],
    [2, 5],
    ['Funded', undefined],
  ])('in the phase %j has the target %j', (phase, percent) => {
    expect(put({ ...FTMO, phase }).profit_target?.percent).toBe(percent);
  });

  it.each([
    ['ftmo-2-step', '1', undefined, false],
    ['ftmo-2-step', 'funded', [2, 'flatten'], true],
    ['ftmo-2-step-swing', 'funded', undefined, false],
    ['fundednext-stellar-lite', '2', undefined, false],
    ['fundednext-stellar-lite', 'funded', [5, 'pull_orders'], false],
    ['the5ers-high-stakes', '1', [2, 'pull_orders'], false],
    ['alpha-swing', 'funded', [2, 'pull_orders'], false],
    ['alpha-pro-10', '2', undefined, false],
    ['alpha-pro-10', 'funded', [5, 'pull_orders'], true],
  ])('%s in phase %s has the news rule %j, and a flat weekend: %j', (preset, phase, rule, isFlat) => {
    const { news, flatten_before_weekend } = put({ ...FTMO, preset, phase });
    expect(news && [news[0].minutes_after, news[0].action]).toEqual(rule);
    expect(flatten_before_weekend !== undefined).toBe(isFlat);
  });

  it.each([
    [{ ...FTMO, preset: 'ftmo' }, /^preset is not known.*`ftmo-2-step`.*`alpha-one`/],
    [{ ...FTMO, preset: 'FTMO 1-Step' }, /^preset is not offered for FTMO 1-Step.*second-hand.*`ftmo-2-step`/],
    [{ ...FTMO, preset: 'e8-one' }, /^preset is not offered for E8/],
    [{ ...FTMO, preset: 'alpha-one', phase: 2 }, /^phase must be 1 or funded for Alpha One/],
    [{ ...FTMO, phase: 3 }, /^phase must be one of 1, 2, funded/],
    [{ phase: 2 }, /^phase needs a preset/],
    [{ preset: 'ftmo-2-step' }, /^initial_balance is required/],
    [{ ...FTMO, daily_loss: { percent: 1, amount: 1 } }, /^daily_loss takes either percent or amount/],
    [{ daily_loss: { buffer_percent: 10 } }, /^daily_loss takes either percent or amount/],
    [{ ...FTMO, max_drawdown: { trailing: 'daily' } }, /^max_drawdown.trailing must be .*day_end_balance/],
  ])('%j is refused', (body, message) => {
    expect(() => put(body)).toThrow(message);
  });
});

describe('a change', () => {
  const own = put({ ...FTMO, max_total_lots: 2, daily_loss: { buffer_percent: 20 } });

  it('of phase keeps the loss limits as they were stored', () => {
    const { profit_target, min_trading_days, ...kept } = own;
    expect([profit_target, min_trading_days]).toEqual([{ percent: 10 }, { days: 4 }]);
    expect(patch(own, { phase: 'funded' })).toEqual({
      ...kept,
      news: [{ impact: 'high', minutes_before: 2, minutes_after: 2, action: 'flatten' }],
      flatten_before_weekend: '21:45',
      from_preset: { ...own.from_preset, phase: 'funded' },
    });
  });

  it("of preset drops the last one's rules, and keeps the account's own", () => {
    const funded = patch(own, { phase: 'funded' });
    const alpha = { preset: 'alpha-swing' };
    expect(patch(funded, alpha)).toEqual(put({ ...FTMO, ...alpha, max_total_lots: 2 }));
  });

  it('without a preset replaces a limit whole', () => {
    expect(patch(own, { daily_loss: { percent: 4 } })).toEqual({ ...own, daily_loss: { percent: 4 } });
  });

  it('of phase warns that the progress goes on, unless it has a new start', () => {
    const warningsOf = (body: object) => warningsAbout(own, patch(own, body), undefined, 0);
    expect(warningsOf({ phase: 2 })).toEqual([expect.stringContaining('still count')]);
    expect(warningsOf({ phase: 2, started_at: '2027-01-04T00:00:00Z' })).toEqual([]);
  });
});
