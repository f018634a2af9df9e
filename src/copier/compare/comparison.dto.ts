import { z } from 'zod';
import { DELIVERY_REASONS } from '../../execution/instructions/reasons.js';
import { IsoTime, WireTicket, count, line } from '../../platform/api/fields.js';
import { SIDES } from '../../trading/vocabulary.js';
import { COPIER_STATES } from '../copier.entity.js';
import { MAX_FOLLOWERS } from '../terms.js';

/** Why a follower does not hold what its leader does. Programs act on these, so none is ever renamed. */
export const DIFFERENCES = [
  // The position was not to be copied.
  'before_start',
  'filtered',
  'is_copy',
  'paused',
  'unconfirmed',
  // Its copy was not opened, or not all of it.
  'too_late',
  'price_moved',
  'too_small',
  'too_large',
  'own_limit',
  'no_symbol',
  'no_stop',
  'not_opened',
  // The copy has parted from the position since.
  'closed_by_itself',
  'holds_more',
  'levels_differ',
  // It is too early to say.
  'on_its_way',
  'terminal_away',
] as const;
export type DifferenceCode = (typeof DIFFERENCES)[number];

export const FollowerChoice = z.object({
  follower: line(100).optional().describe('Only this account.'),
});
export type FollowerChoice = z.infer<typeof FollowerChoice>;

export const ComparisonQuery = FollowerChoice.extend({
  limit: count(1, MAX_FOLLOWERS).default(MAX_FOLLOWERS).describe('Most followers to list.'),
});
export type ComparisonQuery = z.infer<typeof ComparisonQuery>;

const TerminalStatus = z.enum(['connected', 'away', 'slow']);
export type TerminalStatus = z.infer<typeof TerminalStatus>;

const levels = { sl: z.number().nullable(), tp: z.number().nullable() };

export const LeaderPositionView = z
  .object({
    position: WireTicket,
    symbol: z.string(),
    side: z.enum(SIDES),
    lots: z.number(),
    price: z.number().nullable(),
    ...levels,
    profit: z.number().nullable().describe('Null while the terminal cannot be read.'),
  })
  .meta({ id: 'LeaderPosition' });
export type LeaderPositionView = z.infer<typeof LeaderPositionView>;

export const DifferenceView = z
  .object({
    code: z.enum(DIFFERENCES),
    message: z.string(),
    position: WireTicket.nullable().describe("The leader's position. Null if it is about the whole copy."),
    reason: z.enum(DELIVERY_REASONS).nullable().describe("As in the copier's log, if a copy was tried."),
    alignable: z.boolean().describe('Bringing the follower into line would try to put it right.'),
  })
  .meta({ id: 'CopyDifference' });
export type DifferenceView = z.infer<typeof DifferenceView>;

const Holding = z.object({ side: z.enum(SIDES).nullable().describe('Null with 0 lots.'), lots: z.number(), ...levels });

export const ComparedCopy = z
  .object({
    positions: z
      .array(WireTicket)
      .describe("The leader's. Several on a netting follower, and none once the leader has closed them."),
    symbol: z.string().describe("The follower's name for it, or the leader's if it holds none."),
    target: Holding.describe('What the follower is to hold for the trades that were copied.'),
    held: Holding.extend({ positions: z.array(WireTicket), profit: z.number() })
      .nullable()
      .describe('Null while its terminal cannot be read, which does not mean that it holds nothing.'),
    differences: z.array(DifferenceView).describe('Empty if it is in line.'),
  })
  .meta({ id: 'ComparedCopy' });
export type ComparedCopy = z.infer<typeof ComparedCopy>;

export const ComparedFollower = z
  .object({
    account: z.string(),
    name: z.string(),
    state: z.enum(COPIER_STATES),
    terminal: TerminalStatus,
    status: z.enum(['in_line', 'on_its_way', 'differs', 'unknown']),
    summary: z.string(),
    alignable: z.boolean(),
    copies: z.array(ComparedCopy).describe('Its own trades are not among them.'),
    more: z.int().describe('How many copies were left out to keep the answer short. Ask for this follower alone.'),
  })
  .meta({ id: 'ComparedFollower' });
export type ComparedFollower = z.infer<typeof ComparedFollower>;

export const ComparisonView = z
  .object({
    copier: z.string(),
    summary: z.string(),
    compared_at: IsoTime,
    leader: z.object({
      account: z.string(),
      name: z.string(),
      terminal: TerminalStatus,
      positions: z.array(LeaderPositionView).describe('As last seen, while its terminal cannot be read.'),
      more: z.int().describe('How many positions were left out to keep the answer short.'),
    }),
    followers: z.array(ComparedFollower),
    more: z.int().describe('How many followers were left out for `limit`. Those that are in line go first.'),
  })
  .meta({ id: 'CopierComparison' });
export type ComparisonView = z.infer<typeof ComparisonView>;
