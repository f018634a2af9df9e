/** A copier's settings as they are typed on the command line, and the fields of a call that they stand for. */
import { InvalidArgumentError, type Command } from 'commander';
import type { CopierView } from '../../copier/copier.views.js';
import { refuseTwoReadings } from '../runtime/typed-number.js';

export interface TermFlags {
  sizing?: string;
  multiplier?: number;
  maxLots?: number;
  reverse?: boolean;
  copyLevels?: boolean;
}

export interface RuleFlags extends Partial<Record<'symbols' | 'excludeSymbols' | 'magics' | 'sources', string[]>> {
  side?: string;
  maxAge?: number;
  maxMove?: CopierView['max_move'] | 'off';
}

const OFF = /^\s*(off|none|any|all|both|)\s*$/i;

/** The option that sets each field, so that a refusal can name what the person typed. */
const OPTIONS: Readonly<Record<string, string>> = {
  name: 'The name',
  followers: '--follower',
  'sizing.mode': '--sizing',
  'sizing.multiplier': '--multiplier',
  max_lots: '--max-lots',
  copy_levels: '--copy-levels',
  'filters.symbols': '--symbols',
  'filters.exclude_symbols': '--exclude-symbols',
  'filters.side': '--side',
  'filters.magics': '--magics',
  'filters.sources': '--sources',
  max_age_s: '--max-age',
  'max_move.value': '--max-move',
  copies: '--copies',
  before: '--before',
  limit: '--limit',
  review: '--review',
};

/** `field` is a path such as `followers.0.sizing.mode`. */
export function optionFor(field: string): string | undefined {
  return OPTIONS[field.replace(/^followers\.\d+\.|\.\d+$/g, '')];
}

/** Reads a number with a point or a comma, and with `unit` behind it or not. */
function numberIn(unit: string, example: string) {
  const form = new RegExp(`^(\\d*[.,]?\\d+)\\s*(?:${unit})?$`, 'i');
  return (typed: string): number => {
    const digits = form.exec(typed.trim())?.[1];
    if (digits === undefined) throw new InvalidArgumentError(`Write it like ${example}.`);
    refuseTwoReadings('A number', digits);
    return Number(digits.replace(',', '.'));
  };
}

/** A bare number is refused: 2 pips and 2% are far apart. */
export function readMove(typed: string): RuleFlags['maxMove'] {
  const example = '0.2%, 5pips or off';
  if (OFF.test(typed)) return 'off';
  if (/%\s*$/.test(typed)) return { unit: 'percent', value: numberIn('%', example)(typed) };
  if (/pips?\s*$/i.test(typed)) return { unit: 'pips', value: numberIn('pips?', example)(typed) };
  throw new InvalidArgumentError(`Write it like ${example}.`);
}

/** Only commas part a list, since a symbol's name can have spaces. An option that is given twice adds to its list. */
function readList(typed: string, earlier: string[] = []): string[] {
  return OFF.test(typed) ? [] : [...earlier, ...typed.split(',').flatMap((item) => item.trim() || [])];
}

function readMagics(typed: string, earlier?: string[]): string[] {
  const magics = readList(typed, earlier);
  if (magics.every((magic) => /^\d+$/.test(magic))) return magics;
  throw new InvalidArgumentError('Write whole numbers with commas between them, like 0,1001.');
}

export function withTermOptions(command: Command): Command {
  return command
    .option('--sizing <mode>', 'equity (the default), balance, lots, fixed or risk')
    .option(
      '--multiplier <number>',
      'scales the size (default: 1); with fixed it is the lots, and with risk the percent',
      numberIn('', '2 or 0.5, without a unit'),
    )
    .option('--max-lots <lots>', 'a larger entry is skipped (default: 10)', numberIn('lots?', '2 or 0.5'))
    .option('--reverse', 'trade the other side')
    .option('--no-reverse', "trade the leader's side (the default)")
    .option('--copy-levels', "take the leader's stop loss and take profit (the default)")
    .option('--no-copy-levels', 'do not take them');
}

export function withRuleOptions(command: Command): Command {
  return command
    .option('--symbols <list>', 'only these, such as EURUSD,XAUUSD; off takes a filter away', readList)
    .option('--exclude-symbols <list>', 'never these', readList)
    .option('--side <side>', "only the leader's buy, or only its sell")
    .option('--magics <list>', 'only trades with these magic numbers', readMagics)
    .option('--sources <list>', 'only those of hand, expert, rest, mcp, cli, dashboard, hook or trigger', readList)
    .option('--max-age <seconds>', 'an older entry is skipped (default: 30)', numberIn('s', '30, in seconds'))
    .option('--max-move <distance>', "from the leader's price: 0.2% (the default), 5pips or off", readMove);
}

export function termsFrom({ sizing: mode, multiplier, maxLots, reverse, copyLevels }: TermFlags) {
  return { sizing: { mode, multiplier }, max_lots: maxLots, reverse, copy_levels: copyLevels };
}

/** A call replaces the filters whole, so those that were not typed are taken from `present`. */
export function rulesFrom(flags: RuleFlags, present: CopierView['filters'] = {}) {
  const { symbols, excludeSymbols, side, magics, sources, maxAge, maxMove } = flags;
  const filters = {
    symbols: symbols ?? present.symbols,
    exclude_symbols: excludeSymbols ?? present.exclude_symbols,
    side: side !== undefined && OFF.test(side) ? undefined : (side ?? present.side),
    magics: magics ?? present.magics,
    sources: sources ?? present.sources,
  };
  const changesFilters = [symbols, excludeSymbols, side, magics, sources].some((typed) => typed !== undefined);
  return {
    filters: changesFilters ? filters : undefined,
    max_age_s: maxAge,
    max_move: maxMove === 'off' ? null : maxMove,
  };
}
