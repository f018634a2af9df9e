/** The few limits that an account is connected with. `fillgate limits set` has the rest. */
import { InvalidArgumentError, type Command } from 'commander';
import type { AccountRecordView } from '../../accounts/accounts.dto.js';
import type { Limits } from '../../trading/limits.js';
import { explain } from '../runtime/explain.js';
import { askOptional, canAsk } from '../runtime/input.js';
import type { Operator } from '../runtime/operator.js';
import { tell } from '../runtime/output.js';
import { label } from './find.js';

const UNITS = {
  percent: { most: 100, form: /^(\d+(?:[.,]\d{1,2})?)\s*%?$/, advice: 'a percentage up to 100, such as 4 or 2.5' },
  lots: { most: 1e6, form: /^(\d+(?:[.,]\d{1,2})?)$/, advice: 'a number of lots, such as 2 or 0.5' },
};
type Unit = keyof typeof UNITS;

const FIRST_LIMITS = [
  { flag: 'dailyLoss', option: '--daily-loss', unit: 'percent', about: 'The most that it may lose in a day' },
  { flag: 'maxDrawdown', option: '--max-drawdown', unit: 'percent', about: 'The most that it may lose in all' },
  { flag: 'maxRisk', option: '--max-risk', unit: 'percent', about: 'The most that one trade may lose at its stop' },
  { flag: 'maxTotalLots', option: '--max-total-lots', unit: 'lots', about: 'The most that may be open at once' },
] as const;

export type LimitFlags = Partial<Record<(typeof FIRST_LIMITS)[number]['flag'], number>> & { limits?: boolean };

/** At most two decimals, so that "1,000" is refused rather than read as 1. */
function read(typed: string, unit: Unit): number | undefined {
  const value = Number(UNITS[unit].form.exec(typed.trim())?.[1]?.replace(',', '.'));
  return value > 0 && value <= UNITS[unit].most ? value : undefined;
}

const problemWith = (typed: string, unit: Unit) =>
  read(typed, unit) ? undefined : `It must be ${UNITS[unit].advice}.`;

export function withLimitOptions(command: Command): Command {
  for (const { option, unit, about } of FIRST_LIMITS) {
    command.option(`${option} <${unit}>`, about.toLowerCase(), (typed) => {
      const problem = problemWith(typed, unit);
      if (problem) throw new InvalidArgumentError(problem);
      return read(typed, unit);
    });
  }
  return command.option('--no-limits', 'do not ask for limits');
}

/** Those of the options. With none, a person who connects an MT5 account is asked. Undefined if there are none. */
export async function chooseLimits(flags: LimitFlags & { paper?: boolean }): Promise<Limits | undefined> {
  const chosen: LimitFlags = { ...flags };
  const hasAny = () => FIRST_LIMITS.some(({ flag }) => chosen[flag] !== undefined);
  if (!hasAny() && !flags.paper && flags.limits !== false && canAsk()) {
    tell('Now its limits, which hold for every app, alert and program. Leave one empty to go without it.');
    tell("For a prop firm's account leave them all empty, and choose from `fillgate limits presets` afterwards.");
    tell('With a limit on losses or risk, every entry needs a stop loss.');
    for (const { flag, unit, about } of FIRST_LIMITS)
      chosen[flag] = read(await askOptional(`${about}, in ${unit}`, (typed) => problemWith(typed, unit)), unit);
  }
  if (!hasAny()) return undefined;
  const inPercent = (percent?: number) => (percent === undefined ? undefined : { percent });
  return {
    daily_loss: inPercent(chosen.dailyLoss),
    max_drawdown: inPercent(chosen.maxDrawdown),
    max_risk_per_trade: inPercent(chosen.maxRisk),
    max_total_lots: chosen.maxTotalLots,
  };
}

const cureFor = ({ id }: AccountRecordView) => `Set them with \`fillgate limits set ${id}\`.`;

export function warnOfNoLimits(account: AccountRecordView): void {
  if (account.driver !== 'paper') tell(`${account.name} has no limits. ${cureFor(account)}`);
}

export async function setFirstLimits(operator: Operator, account: AccountRecordView, limits: Limits) {
  await operator.call('set_account_limits', { ...limits, account: account.id }).catch((error: unknown) => {
    throw new Error(`${label(account)} was added, but without its limits. ${explain(error)} ${cureFor(account)}`);
  });
}
