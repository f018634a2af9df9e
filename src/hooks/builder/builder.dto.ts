import { z } from 'zod';
import { MAX_SYMBOL_LENGTH } from '../../execution/instructions/chart-name.js';
import { choice, line } from '../../platform/api/fields.js';
import { isRecord } from '../../platform/api/validate.js';
import { DISTANCE_UNITS, LEVEL_UNITS, MAX_RUNGS, TARGET_UNITS } from '../../trading/levels.js';
import { SIZE_KINDS } from '../../trading/sizing.js';
import { ENTRY_LEVELS, ENTRY_TYPES } from '../messages/fillgate-parts.js';
import { MAX_ACCOUNTS } from '../messages/values.js';

/** Only the shape is checked here. What a value may be is for the reader to say, in `problems`. */
const value = z.union([z.string().max(128), z.number()], {
  error: (issue) => (issue.input === undefined ? 'is required' : 'must be a number or a placeholder'),
});
const text = z.string().trim().max(MAX_SYMBOL_LENGTH);

/** A null member counts as one left out, as it does at the top. A nullable type would not suit every chat app. */
function group<Shape extends z.ZodRawShape>(shape: Shape) {
  const stated = (given: unknown) =>
    isRecord(given) ? Object.fromEntries(Object.entries(given).filter(([, member]) => member !== null)) : given;
  return z.preprocess(stated, z.strictObject(shape));
}

const level = { unit: choice(TARGET_UNITS), value };
const unit = choice(DISTANCE_UNITS).optional();

function managedStop<Shape extends z.ZodRawShape>(pips: Shape) {
  return group({ kind: choice(['set', 'clear', 'off']), value: group(pips).optional() }).optional();
}

export const BuilderChoices = z.object({
  mode: choice(['indicator', 'strategy'])
    .optional()
    .describe("Default indicator. strategy follows a strategy's position, and needs no action or side."),
  action: choice(['open', 'close', 'reverse', 'modify', 'cancel', 'close_all', 'kill_switch'])
    .optional()
    .describe('Default open.'),
  side: choice(['buy', 'sell', 'all']).optional().describe('Default buy for open and reverse, otherwise all.'),
  symbol: text.optional().describe("TradingView's name. Default: the chart's."),
  tag: text.optional().describe('Names the lane: an exit needs the tag of its entry. Up to 16 of A-Z a-z 0-9 _ -.'),
  size: group({ kind: choice(['default', ...SIZE_KINDS]), value: value.optional() })
    .optional()
    .describe("default is each target's own size. A risk needs sl."),
  sl: group({ unit: choice(LEVEL_UNITS), value, bufferPips: value.optional() })
    .optional()
    .describe('The stop loss: a price, or a distance from the entry.'),
  tp: group(level).optional().describe('The take-profit, as sl. r: times the distance to sl.'),
  ladder: z
    .array(group({ ...level, part: value }))
    .max(MAX_RUNGS)
    .optional()
    .describe('Take-profit rungs, in place of tp. part is a percentage of the position. What the parts leave runs on.'),
  entry: group({
    type: choice(ENTRY_TYPES),
    at: group({ unit: choice(ENTRY_LEVELS), value }),
    limit: value.optional().describe('The limit price of a stop_limit.'),
    expires: value.optional().describe('day, gtc, seconds or a UTC time.'),
  })
    .optional()
    .describe('A pending order, in place of a market order.'),
  trailing: managedStop({ distance: value, unit, step: value.optional(), start: value.optional() }).describe(
    'In pips, or distance and start in unit. clear is for modify.',
  ),
  breakEven: managedStop({ trigger: value.optional(), unit, offset: value.optional() }).describe(
    'In pips, or trigger in unit.',
  ),
  closeAt: value.optional().describe('Such as "Friday 21:00 Europe/London".'),
  portion: group({ kind: choice(['all', 'percent', 'lots']), value: value.optional() })
    .optional()
    .describe('How much a close takes.'),
  accounts: z
    .array(line(64))
    .max(MAX_ACCOUNTS)
    .optional()
    .describe("Account ids or targets' short names. Default: all."),
  maxAge: value.optional().describe('Seconds after which an entry is stale.'),
  slippage: value.optional().describe('Points.'),
  src: text.optional().describe("The template's id in its event ids: up to 8 of a-z 0-9. Default: a new one."),
});
export type BuilderChoices = z.infer<typeof BuilderChoices>;

export const BuiltMessage = z
  .object({
    message: z.string().describe("For the Message box of TradingView's alert, placeholders and all."),
    problems: z.array(z.string()).describe('Why every alert with this message would be refused.'),
    warnings: z.array(z.string()).describe('What may not be meant.'),
  })
  .meta({ id: 'BuiltMessage' });
export type BuiltMessage = z.infer<typeof BuiltMessage>;
