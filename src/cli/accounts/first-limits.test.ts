import { Command } from 'commander';
import { beforeEach, expect, it, vi } from 'vitest';
import { askOptional, canAsk } from '../runtime/input.js';
import { chooseLimits, withLimitOptions } from './first-limits.js';

vi.mock('../runtime/input.js');
vi.mock('../runtime/output.js');

const flagsOf = (...args: string[]) =>
  withLimitOptions(new Command().exitOverride().configureOutput({ writeErr: () => undefined }))
    .parse(args, { from: 'user' })
    .opts();

beforeEach(() => {
  const answers = ['4 %', '', '0,5', '2'];
  vi.mocked(canAsk).mockReturnValue(true);
  vi.mocked(askOptional).mockImplementation(() => Promise.resolve(answers.shift() ?? ''));
});

it('asks a person who connects an MT5 account for its limits', async () => {
  const answered = { daily_loss: { percent: 4 }, max_risk_per_trade: { percent: 0.5 }, max_total_lots: 2 };
  expect(await chooseLimits(flagsOf())).toEqual(answered);
});

it('asks no script, nobody who has said, and for no paper account', async () => {
  expect(await chooseLimits(flagsOf('--max-drawdown', '10'))).toEqual({ max_drawdown: { percent: 10 } });
  expect(await chooseLimits(flagsOf('--no-limits'))).toBeUndefined();
  expect(await chooseLimits({ paper: true })).toBeUndefined();
  vi.mocked(canAsk).mockReturnValue(false);
  expect(await chooseLimits(flagsOf())).toBeUndefined();
});

it.each(['0', '500', '1,000', '$40', '-4'])('refuses a daily loss of %s', (typed) => {
  expect(() => flagsOf('--daily-loss', typed)).toThrow('a percentage up to 100');
});
