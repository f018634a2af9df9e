import type { Command } from 'commander';
import type { RiskStatus } from '../../guard/status/risk-status.dto.js';
import { counted, inUtc, textForPerson } from '../../wording/for-person.js';
import { amountIn, limitNamed } from '../../wording/status.js';
import { ACCOUNT_HELP, reachAccount } from '../accounts/find.js';
import { facts, JSON_OPTION, print, printable, type OutputOptions } from '../runtime/output.js';
import { refuseTwoReadings } from '../runtime/typed-number.js';
import { asOperator } from './as-operator.js';

type RiskFlags = OutputOptions & Partial<Record<'symbol' | 'side' | 'sl' | 'slPips', string>>;

export function addRiskCommand(program: Command): void {
  program
    .command('risk')
    .description("show an account's floors, what is left, and the largest trade that fits")
    .argument('<account>', ACCOUNT_HELP)
    .option('--symbol <name>', 'with --side and a stop, show the most lots that pass')
    .option('--side <side>', 'buy or sell')
    .option('--sl <price>', 'the stop loss')
    .option('--sl-pips <pips>', 'the stop loss, as a distance')
    .option(...JSON_OPTION)
    .action(
      asOperator(async (operator, named: string, { symbol, side, sl, slPips, ...flags }: RiskFlags) => {
        if (slPips) refuseTwoReadings('--sl-pips', slPips);
        const { id: account } = await reachAccount(operator, named);
        const status = await operator.call('get_risk_status', { account, symbol, side, sl, sl_pips: slPips });
        print(flags, status, describeRisk(status));
      }),
    );
}

const time = (iso: string) => inUtc(new Date(iso));

function describeRisk(status: RiskStatus): string {
  const { currency, equity, balance, open_risk, entries_barred_by: bars, caveats = [], warnings = [] } = status;
  const money = amountIn(currency);
  const told = [...bars.map(({ message }) => `Entries are barred. ${message}`), ...warnings, ...caveats];
  const figures = facts({
    Equity: money(equity),
    Balance: money(balance),
    'Daily floor': ofFloor(status, 'daily_loss'),
    'Drawdown floor': ofFloor(status, 'max_drawdown'),
    'Open risk': open_risk === null ? 'Unlimited' : money(open_risk),
    ...(bars.length === 0 && ofLargest(status)),
    ...ofOrder(status),
    ...ofProgress(status),
    ...ofNews(status),
    'Day ends': time(status.day_ends_at),
  });
  return [...told.map((text) => printable(textForPerson(text))), figures].join('\n');
}

function ofFloor({ currency, gauges }: RiskStatus, rule: string): string | undefined {
  const money = amountIn(currency);
  const { left, floor, breach_floor = floor } = gauges[rule] ?? {};
  if (left === undefined || floor === undefined || breach_floor === undefined) return undefined;
  return `${money(breach_floor)}, with ${money(left)} left${floor === breach_floor ? '' : ` before Fillgate closes at ${money(floor)}`}`;
}

function ofLargest({ currency, largest_trade: { risk, risk_set_by, lots, lots_set_by } }: RiskStatus) {
  const by = (rule: string | null) => (rule ? `, by ${limitNamed(rule)}` : '');
  return {
    'A trade may risk': (risk === null ? 'Any amount' : amountIn(currency)(risk)) + by(risk_set_by),
    'A trade may have': lots === null ? undefined : counted(lots, 'lot') + by(lots_set_by),
  };
}

function ofOrder({ largest_trade: { order } }: RiskStatus) {
  if (!order) return {};
  const { side, symbol, lots, sl, message } = order;
  const size = `${counted(lots, 'lot')} of ${symbol}${sl ? `, with the stop at ${sl}` : ''}`;
  return { [`Largest ${side}`]: `${size}. ${textForPerson(message)}` };
}

function ofProgress({ currency, progress, gauges }: RiskStatus) {
  const money = amountIn(currency);
  const { profit_target: target, min_trading_days: days, best_day: best, pause_after_losses: run } = progress ?? {};
  const requests = gauges.max_requests_per_day;
  return {
    Target: target && `${money(target.profit)} of ${money(target.target)}`,
    'Days traded': days && `${days.done} of ${days.required}`,
    'Best day':
      best &&
      `${best.share_percent === null ? 'No profit yet' : `${best.share_percent}% of the profit`}, and may be ${best.max_percent}%`,
    'Losses in a row': run && `${run.losses} of ${run.limit}`,
    'Requests left': requests && `${requests.left} of ${requests.limit}`,
  };
}

function ofNews({ news }: RiskStatus) {
  const event = news?.next_event;
  return {
    'Next event': event && `${event.title} (${event.currency}), ${time(event.at)}`,
    'Its window': event?.window && `${time(event.window.from)} to ${time(event.window.to)}`,
    Calendar: news && (news.calendar_until ? `Current until ${time(news.calendar_until)}` : 'Out of date'),
  };
}
