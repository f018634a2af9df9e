import { z } from 'zod';
import { faultAmongFields } from '../guard/limits/limit-faults.js';
import { LimitFields, LimitsView } from '../guard/limits/limits.dto.js';
import { choice, count, IsoTime, line, paging } from '../platform/api/fields.js';
import { readIsoTimeMs } from '../platform/api/iso-time.js';
import { MAX_FEED_SYMBOLS } from '../protocol/paper.js';
import { ENTRY_STATUSES, RANKINGS } from './competition.entities.js';
import { STATUSES } from './standings.js';

const MAX_ENTRANTS = 1000;

const time = z
  .string()
  .transform((text) => new Date(readIsoTimeMs(text, 'start') ?? NaN))
  .refine(
    (date) => date.getUTCFullYear() >= 2000 && date.getUTCFullYear() < 9000,
    'must be an ISO time such as 2027-03-01T08:00:00Z',
  );
const slug = line(60)
  .toLowerCase()
  .regex(/^[a-z\d]+(-[a-z\d]+)*$/, 'must be letters, digits and single dashes, such as spring-cup');
const maxEntrants = z.int().min(1).max(MAX_ENTRANTS);
const description = z
  .string()
  .trim()
  .max(1000)
  .refine((text) => !/\p{Cs}/u.test(text), 'must be text');

export const Named = z.object({ slug: slug.describe('From list_competitions.') });
export type Named = z.infer<typeof Named>;

const symbols = z.array(line(64)).min(1).max(MAX_FEED_SYMBOLS).describe('See resolve_symbols.');
/**
 * The competition has its own symbols, bankroll, start and ranking. Its accounts have no calendar, no real broker and
 * no trades made in MT5.
 */
const limits = LimitFields.omit({
  allowed_symbols: true,
  initial_balance: true,
  started_at: true,
  profit_target: true,
  min_trading_days: true,
  best_day: true,
  from_preset: true,
  news: true,
  symbol_currencies: true,
  max_requests_per_day: true,
  on_manual_breach: true,
})
  .strict()
  .superRefine((fields, context) => {
    const fault = faultAmongFields(fields, { hasInitialBalance: true });
    if (fault) context.addIssue({ code: 'custom', path: fault.field.split('.'), message: fault.message });
  });

export const NewCompetition = z.object({
  slug: slug.describe('Its name in addresses, such as spring-cup.'),
  title: line(80),
  description: description.default(''),
  starts_at: time.describe('An ISO time; UTC unless it names a zone.'),
  ends_at: time.describe('At most 90 days later.'),
  symbols,
  follows: line(40).optional().describe('An account of yours, whose quotes are used. Default: a random walk.'),
  ranking: choice(RANKINGS).default('return'),
  max_entrants: maxEntrants.default(100),
  vetted: z.boolean().default(false).describe('Entrants wait until an admin admits them.'),
  limits: limits.optional().describe("The guard's rules for every entrant. max_total_lots limits their size."),
});
export type NewCompetition = z.infer<typeof NewCompetition>;

export const Funding = Named.extend({
  bankroll: z
    .number()
    .min(1)
    .max(1e9)
    .multipleOf(0.01, 'must be whole cents')
    .describe('The paper money that each entrant gets.'),
});
export type Funding = z.infer<typeof Funding>;

export const CompetitionFilter = z.object({ status: choice(STATUSES).optional(), ...paging });
export type CompetitionFilter = z.infer<typeof CompetitionFilter>;

export const Registration = Named.extend({
  self: z.boolean().default(true).refine(Boolean, 'must be true: nobody can enter another'),
  name: line(40).optional().describe('Shown on the public leaderboard. No two entrants share one.'),
});
export type Registration = z.infer<typeof Registration>;

export const BoardQuery = Named.extend({ limit: count(1, MAX_ENTRANTS).default(100) });
export type BoardQuery = z.infer<typeof BoardQuery>;

export const SymbolQuestion = z.object({
  names: z.array(line(64)).min(1).max(50).describe('As people write them: EUR/USD, gold, FX:GBPUSD.'),
  slug: slug.optional().describe("Among this competition's symbols."),
  account: line(40).optional().describe("Among this account's. With neither, among those of the random walk."),
});
export type SymbolQuestion = z.infer<typeof SymbolQuestion>;

export const Edit = Named.extend({
  title: line(80).optional(),
  description: description.optional(),
  max_entrants: maxEntrants.optional(),
  starts_at: time.optional().describe('The window changes only while nobody has joined.'),
  ends_at: time.optional(),
});
export type Edit = z.infer<typeof Edit>;

export const DraftEdit = Edit.extend({
  starts_at: time.optional(),
  symbols: symbols.optional(),
  follows: line(40).optional().nullable().describe('Null for a random walk.'),
  ranking: choice(RANKINGS).optional(),
  vetted: z.boolean().optional(),
  limits: limits.optional().describe('They replace the present ones.'),
});
export type DraftEdit = z.infer<typeof DraftEdit>;

export const Flagging = Named.extend({ flagged: z.boolean().default(true), reason: line(200).optional() });
export type Flagging = z.infer<typeof Flagging>;

export const EntryDecision = Named.extend({
  entry: line(32).describe("The entry's id, ent_..."),
  reason: line(200).optional(),
});
export type EntryDecision = z.infer<typeof EntryDecision>;

export const CompetitionView = z
  .object({
    slug: z.string(),
    title: z.string(),
    description: z.string(),
    status: z.enum(STATUSES),
    starts_at: IsoTime,
    ends_at: IsoTime,
    symbols: z.array(z.string()),
    prices: z
      .enum(['random_walk', 'broker', 'organiser'])
      .describe('`organiser` is a paper account, whose prices they can set.'),
    follows: z.string().nullable().describe('The account whose quotes are used. Shown only to the organiser.'),
    ranking: z.enum(RANKINGS),
    limits: LimitsView,
    bankroll: z.number().nullable(),
    currency: z.string(),
    entrants: z.int(),
    waiting: z.int().describe('Entries that wait to be admitted.'),
    max_entrants: z.int(),
    vetted: z.boolean(),
    flag: z.string().nullable().describe('Why an admin has hidden it.'),
    yours: z.boolean(),
    leaderboard_url: z.string(),
  })
  .meta({ id: 'Competition' });
export type CompetitionView = z.infer<typeof CompetitionView>;

const Placing = z.object({
  rank: z.int(),
  entry: z.string(),
  name: z.string(),
  equity: z.number(),
  return_percent: z.number(),
  drawdown_percent: z.number(),
  score: z.number(),
});
export type Placing = z.infer<typeof Placing>;

export const Leaderboard = z
  .object({
    status: z.enum(STATUSES),
    final: z.boolean().describe('The ranking is frozen.'),
    entrants: z.int(),
    standings: z.array(Placing),
  })
  .meta({ id: 'Leaderboard' });
export type Leaderboard = z.infer<typeof Leaderboard>;

export const PublicBoard = Leaderboard.extend({
  competition: CompetitionView,
  curves: z
    .array(z.object({ entry: z.string(), points: z.array(z.array(z.number())) }))
    .describe('Of the leaders: UTC seconds and equity.'),
}).meta({ id: 'PublicBoard' });

export const EntryView = Placing.partial()
  .extend({
    entry: z.string(),
    name: z.string(),
    status: z.enum(ENTRY_STATUSES),
    joined_at: IsoTime,
    account: z.string().nullable().describe('Trade it with the ordinary tools. Null until the entry is admitted.'),
  })
  .meta({ id: 'CompetitionEntry' });
export type EntryView = z.infer<typeof EntryView>;

export const EntrantView = EntryView.omit({ account: true }).meta({ id: 'Entrant' });

export const ResolvedSymbols = z.array(
  z.object({ name: z.string(), symbol: z.string().nullable(), candidates: z.array(z.string()) }),
);
