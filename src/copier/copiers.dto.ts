/** What a call can say about a copier. */
import { z } from 'zod';
import { foldName } from '../accounts/fold-name.js';
import { MAX_NAME_LENGTH } from '../accounts/unique-names.js';
import { SIZING_MODES, type CopySizing } from '../execution/instructions/copy.js';
import { MAX_AGE_LIMIT_S } from '../execution/instructions/instruction.js';
import { PriceMoveField } from '../execution/instructions/price-move.dto.js';
import { choice, line, ticket } from '../platform/api/fields.js';
import { invalidField } from '../platform/errors.js';
import { isId } from '../platform/ids.js';
import {
  DEFAULT_RULES,
  MAX_FOLLOWERS,
  ORIGINS,
  type CopierRules,
  type CopyFilters,
  type FollowerTerms,
} from './terms.js';

const MAX_LISTED_IN_FILTER = 50;
const MAX_RISK_PERCENT = 100;
const MAX_AMOUNT = 10_000;

/** What becomes of the open copies: they close when the leader does, are closed now, or are left to the trader. */
export const ENDINGS = ['follow', 'close', 'leave'] as const;
export type Ending = (typeof ENDINGS)[number];

const amount = z.number().positive().max(MAX_AMOUNT);
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).max(MAX_LISTED_IN_FILTER).optional();
const account = line(MAX_NAME_LENGTH).describe('Its name or id.');

const name = line(MAX_NAME_LENGTH)
  .refine((text) => foldName(text) !== '', 'must have a character that can be seen')
  .refine((text) => !isId('cpr', text), "must not be a copier's id")
  .describe('Unique.');

const Filters = z
  .strictObject({
    symbols: listOf(line(64)),
    exclude_symbols: listOf(line(64)),
    side: choice(['buy', 'sell']).optional(),
    magics: listOf(ticket),
    sources: listOf(choice(ORIGINS)),
  })
  .transform(({ symbols, exclude_symbols, side, magics, sources }): CopyFilters => {
    // An empty list is what a cleared form sends, and means no filter.
    const given = <Item>(items: Item[] = []) => (items.length > 0 ? [...new Set(items)] : undefined);
    return {
      symbols: given(symbols),
      excludeSymbols: given(exclude_symbols),
      side,
      magics: given(magics),
      sources: given(sources),
    };
  });

const RULES = {
  filters: Filters.optional().describe("Which of the leader's trades."),
  max_age_s: z.int().min(1).max(MAX_AGE_LIMIT_S).optional().describe(`Of an entry. Default ${DEFAULT_RULES.maxAgeS}.`),
  max_move: PriceMoveField.optional().nullable().describe("From the leader's price. Default 0.2%."),
};

const TERMS = {
  account,
  sizing: z
    .strictObject({
      mode: choice(SIZING_MODES).optional().describe('Default equity.'),
      multiplier: amount.optional().describe('Default 1. For fixed, lots; for risk, percent.'),
    })
    .optional()
    .describe('Of each copy.'),
  reverse: z.boolean().optional().describe('Trade the other side.'),
  copy_levels: z.boolean().optional().describe('Copy sl and tp. Default true.'),
  max_lots: amount.optional().describe('Per entry. Default 10.'),
  paused: z.boolean().optional().describe('It only closes.'),
};

const copy_open = z.boolean().optional().describe('Copy what is open too.');
const copies = choice(ENDINGS).default('follow').describe('Open ones follow the leader, close now, or stay.');

export const FollowerFields = z.strictObject(TERMS);
export type FollowerFields = z.infer<typeof FollowerFields>;

export const NewFollower = FollowerFields.extend({ copy_open });
export type NewFollower = z.infer<typeof NewFollower>;

export const NewCopier = z.object({
  name,
  leader: account,
  followers: z.array(FollowerFields).min(1).max(MAX_FOLLOWERS).describe('As in add_follower.'),
  ...RULES,
  copy_open,
});
export type NewCopier = z.infer<typeof NewCopier>;

export const CopierUpdate = z.object({ name: name.optional(), ...RULES });
export type CopierUpdate = z.infer<typeof CopierUpdate>;

export const CopierEnding = z.object({ copies });
export type CopierEnding = z.infer<typeof CopierEnding>;

export const OneFollower = z.object({ account });
export type OneFollower = z.infer<typeof OneFollower>;

export const FollowerEnding = z.object({ account, copies });
export type FollowerEnding = z.infer<typeof FollowerEnding>;

/** What the call leaves out stays as it is. */
export function changedRules(rules: CopierRules, asked: CopierUpdate): CopierRules {
  const { filters = rules.filters, max_age_s: maxAgeS = rules.maxAgeS, max_move: maxMove = rules.maxMove } = asked;
  return { filters, maxAgeS, maxMove };
}

/** `path` is what stands before the follower's fields in the call, such as `followers.0.`. */
export function changedTerms(terms: FollowerTerms, asked: FollowerFields, path = ''): FollowerTerms {
  const {
    reverse = terms.reverse,
    copy_levels: copyLevels = terms.copyLevels,
    max_lots: maxLots = terms.maxLots,
  } = asked;
  const sizing = changedSizing(terms.sizing, asked.sizing, `${path}sizing.multiplier`);
  if (sizing.mode === 'risk' && !copyLevels)
    throw invalidField(`${path}copy_levels`, 'must be true for a size by risk, which holds only with the stop loss');
  return { sizing, reverse, copyLevels, maxLots };
}

/** A multiplier is not carried over to another mode, where it would mean something else. */
function changedSizing(sizing: CopySizing, asked: Partial<CopySizing> = {}, field: string): CopySizing {
  const { mode = sizing.mode, multiplier = mode === sizing.mode ? sizing.multiplier : undefined } = asked;
  if (multiplier === undefined) {
    if (mode === 'fixed') throw invalidField(field, 'is required for a fixed size: the lots of each copy');
    if (mode === 'risk') throw invalidField(field, 'is required for a size by risk: the percent to risk on each copy');
  } else if (mode === 'risk' && multiplier > MAX_RISK_PERCENT) {
    throw invalidField(field, `is a percentage for a size by risk, and must be at most ${MAX_RISK_PERCENT}`);
  }
  return { mode, multiplier: multiplier ?? 1 };
}
