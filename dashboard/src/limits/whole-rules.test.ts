import { describe, expect, it } from 'vitest';
import { withUnshown } from '../competitions/fields';
import { bodyFrom, changedFields, typedFrom } from '../ui/fields';
import { usualSizeNear } from './account-size';
import { limitFields, typedLimits } from './fields';
import { wholeRules } from './whole-rules';

const STORED = {
  daily_loss: { percent: 5, of: 'initial', basis: 'balance', buffer_percent: 5, lift_at_reset: false },
  max_drawdown: {
    percent: 6,
    trailing: true,
    lock_at_initial: true,
    on_payout: 'keep',
    highest: 104_000,
    from_a_later_release: 1,
  },
  min_trading_days: { days: 3, min_profit: { percent: 0.5 } },
  best_day: { percent: 50, of: 'winning_days' },
  pause_after_losses: { losses: 3, minutes: 30 },
  started_at: '2051-01-03T10:00:41.000Z',
} as const;

/** What the form sends after these edits. */
function saved(edits: Record<string, string | boolean>) {
  const fields = limitFields().map((field) => ({ ...field, empty: null }));
  const before = typedFrom(fields, typedLimits(STORED));
  const typed = { ...before, ...edits };
  return wholeRules(bodyFrom(changedFields(fields, before, typed), typed).body, STORED);
}

describe('saving the limits', () => {
  it.each([
    [{}, {}],
    [{ 'daily_loss.percent': '4' }, { daily_loss: { ...STORED.daily_loss, percent: 4 } }],
    [{ 'max_drawdown.buffer_percent': '10' }, { max_drawdown: { ...STORED.max_drawdown, buffer_percent: 10 } }],
    [{ 'max_drawdown.trailing': '' }, { max_drawdown: { ...STORED.max_drawdown, trailing: undefined } }],
    [{ 'min_trading_days.days': '4' }, { min_trading_days: { days: 4, min_profit: { percent: 0.5 } } }],
    [
      { 'min_trading_days.min_profit.unit': 'amount', 'min_trading_days.min_profit.amount': '250' },
      { min_trading_days: { days: 3, min_profit: { amount: 250 } } },
    ],
    [{ 'min_trading_days.min_profit.unit': 'off' }, { min_trading_days: { days: 3 } }],
    [{ 'pause_after_losses.minutes': '' }, { pause_after_losses: { losses: 3 } }],
    [
      { 'min_trading_days.days': '', 'best_day.percent': '', 'pause_after_losses.losses': '' },
      { min_trading_days: null, best_day: null, pause_after_losses: null },
    ],
  ])('changes only %o', (edits, sent) => expect(saved(edits)).toEqual(sent));

  it("keeps what a competition's form has no field for", () => {
    const { daily_loss: _removed, ...others } = STORED;
    expect(withUnshown({ max_drawdown: { amount: 900 } }, STORED)).toEqual({
      ...others,
      max_drawdown: { ...STORED.max_drawdown, amount: 900, percent: undefined, trailing: undefined },
    });
  });
});

it("suggests an account's size only from a balance that is near one", () => {
  expect([92_300, 108_000, 24_100, 10_000, 75_000, 0].map(usualSizeNear)).toEqual([
    100_000,
    100_000,
    25_000,
    10_000,
    undefined,
    undefined,
  ]);
});
