import { InvalidArgumentError, Option, type Command } from 'commander';
import { ACCOUNT_HELP } from '../accounts/find.js';
import { JSON_OPTION } from '../runtime/output.js';
import { inPlainWords } from './as-operator.js';

const SOURCE_OPTION = ['--source <source>', 'who opened it: hook, copier, trigger, mcp, rest, manual...'] as const;
const ZONE_OPTION = ['--time-zone <zone>', 'of dates and times, such as Prague (default: UTC)'] as const;
const TRADE_ARGUMENT = ['<trade>', 'its id, from `fillgate trades list`'] as const;

const OPTIONS: Record<string, string> = { time_zone: '--time-zone', text: 'The note', trade: 'The trade' };
const optionFor = (field: string) => OPTIONS[field] ?? `--${field}`;

const trades = () => import('../record/trades.js');

function withQuestion(command: Command, defaultPeriod: string): Command {
  return command
    .argument('[accounts...]', `only these, each by ${ACCOUNT_HELP}`)
    .option('--from <time>', `a date, a time, today, yesterday or a span such as 7d (default: ${defaultPeriod})`)
    .option('--to <time>', 'the same; a date includes its whole day (default: now)')
    .option(...ZONE_OPTION)
    .option('--symbol <name>', "the broker's name")
    .option('--strategy <name>', 'as it is shown, such as "Breakout (fast)"')
    .option('--workspace <id>', 'only the accounts of this workspace')
    .option(...JSON_OPTION);
}

function byOption(...headings: string[]): Option {
  const read = (typed: string) => {
    const heading = typed.trim().toLowerCase();
    if (!headings.includes(heading)) throw new InvalidArgumentError(`Choose from ${headings.join(', ')}.`);
    return heading;
  };
  return new Option('--by <heading>', 'the rows below the totals')
    .choices(headings)
    .default(headings[0])
    .argParser(read);
}

export function addRecordCommands(program: Command): void {
  const group = program.command('trades').description('list trades from open to flat, and add notes to them');

  withQuestion(group.command('list').description('list open trades, then closed ones, the latest first'), 'all')
    .option(...SOURCE_OPTION)
    .option('--state <state>', 'open or closed')
    .option('--limit <count>', 'how many (default: 50)')
    .option('--before <place>', 'go on where the last page ended')
    .action(inPlainWords(async () => (await trades()).list, optionFor));

  group
    .command('show')
    .description("show a trade's risk, result, fills and notes")
    .argument(...TRADE_ARGUMENT)
    .option(...ZONE_OPTION)
    .option(...JSON_OPTION)
    .action(inPlainWords(async () => (await trades()).show, optionFor));

  group
    .command('note')
    .description('add a note to a trade')
    .argument(...TRADE_ARGUMENT)
    .argument('<text...>')
    .option(...JSON_OPTION)
    .action(inPlainWords(async () => (await trades()).addNote, optionFor));

  withQuestion(program.command('performance').description('show net, win rate, expectancy and drawdown'), '30d')
    .option(...SOURCE_OPTION)
    .addOption(byOption('strategy', 'source', 'symbol', 'day', 'hour'))
    .action(inPlainWords(async () => (await import('../record/performance.js')).show, optionFor));

  withQuestion(program.command('execution').description('show how late and at what slippage orders were filled'), '30d')
    .addOption(byOption('symbol', 'broker', 'strategy'))
    .action(inPlainWords(async () => (await import('../record/execution.js')).show, optionFor));
}
