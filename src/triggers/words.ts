/** What a caller says of a trigger. Chat apps take no unions, so `when` and `then` are flat, and checked by their kind. */
import { z } from 'zod';
import { choice, line } from '../platform/api/fields.js';
import { futureTime } from '../platform/api/future-time.js';
import { entry, oneOf, portion, protectionChange, side, size, symbol, tag } from '../trades/words/fields.js';

export const TRIGGER_ACTIONS = ['notify', 'open', 'close', 'close_all', 'cancel', 'modify'] as const;
export type TriggerAction = (typeof TRIGGER_ACTIONS)[number];

/** These reduce risk, or are taken to. They fire late rather than not at all. */
export const isProtective = (action: TriggerAction) => action !== 'open' && action !== 'notify';

/** On one account. */
export const MAX_WAITING = 500;
export const DEFAULT_EXPIRY_DAYS = 30;

const price = z.number().positive().optional();
const money = z.number().optional();

const When = z
  .strictObject({
    symbol: symbol.optional(),
    above: price.describe('The bid rises to this.'),
    below: price.describe('The bid falls to this.'),
    at: futureTime.optional().describe('Such as "Friday 21:00 Europe/London", "in 2 hours" or an ISO time.'),
    profit_above: money.describe('Open profit in money, of symbol or the account.'),
    profit_below: money.describe('A loss is negative.'),
  })
  .refine(...oneOf('above', 'below', 'at', 'profit_above', 'profit_below'))
  .refine((when) => when.symbol !== undefined || (when.above ?? when.below) === undefined, {
    path: ['symbol'],
    error: 'is required with a price',
  });
export type When = z.infer<typeof When>;

/** In an alert, `"all"` is the same as leaving the field out. */
const orAll = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess(
    (given) => (typeof given === 'string' && given.trim().toLowerCase() === 'all' ? undefined : given),
    schema.optional(),
  );

const Then = z.strictObject({
  action: choice(TRIGGER_ACTIONS),
  message: line(200).optional().describe('For notify.'),
  symbol: symbol.optional().describe('Default: when.symbol. Not for close_all.'),
  side: orAll(side),
  ...size,
  entry: entry.optional(),
  ...protectionChange,
  portion: orAll(portion).describe('For close. Left out, all.'),
  tag: tag.optional(),
});
export type Then = z.infer<typeof Then>;

export const TriggerWords = z.object({
  when: When.describe('One condition.'),
  then: Then.describe('What to do.'),
  group: line(40).optional().describe('Of your triggers on this account with one group, only the first fires.'),
  expires: futureTime.optional().describe(`A time within a year. Default: in ${DEFAULT_EXPIRY_DAYS} days.`),
  note: line(200).optional().describe('Why.'),
});
export type TriggerWords = z.infer<typeof TriggerWords>;
