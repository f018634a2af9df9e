/** The kinds of field that inputs and views are made of. */
import { z } from 'zod';
import type { Ticket } from '../../trading/records.js';

const MAX_TICKET = 2n ** 64n - 1n;

/** A name from a list, in any letter case. */
export function choice<const Names extends readonly [string, ...string[]]>(names: Names) {
  const byFolded = new Map(names.map((name) => [name.toLowerCase(), name]));
  const canonical = (given: unknown) =>
    typeof given === 'string' ? (byFolded.get(given.trim().toLowerCase()) ?? given) : given;
  return z.preprocess(canonical, z.enum(names));
}

/** One line of a user's own text. */
export function line(maxLength: number) {
  return z
    .string()
    .trim()
    .min(1)
    .max(maxLength)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), 'must be one line, without control characters');
}

/** A whole number that may come in a query string, where everything is text. */
export function count(min: number, max: number) {
  const numeric = (given: unknown) =>
    typeof given === 'string' && /^\s*-?\d+\s*$/.test(given) ? Number(given) : given;
  return z.preprocess(numeric, z.int().min(min).max(max));
}

/** The same for a number above 0 that need not be whole. */
export function positiveUpTo(max: number) {
  const numeric = (given: unknown) => (typeof given === 'string' && given.trim() !== '' ? Number(given) : given);
  return z.preprocess(numeric, z.number().positive().max(max)).nonoptional();
}

const NOT_A_TICKET = 'must be a whole number of 0 or more; send one above 9007199254740991 as a string of digits';

/** A ticket or magic number. A JSON number too large to be exact is refused: it would name another ticket. */
export const ticket = z
  .union([z.string().regex(/^\d{1,20}$/, NOT_A_TICKET), z.int(NOT_A_TICKET).min(0, NOT_A_TICKET)], {
    error: (issue) => (issue.input === undefined ? 'is required' : NOT_A_TICKET),
  })
  .transform((given): Ticket => BigInt(given).toString())
  .refine((digits) => BigInt(digits) <= MAX_TICKET, 'is larger than 64 bits');

export const WireTicket = z
  .union([z.int(), z.string()])
  .meta({ id: 'Int64', description: 'A number, or decimal digits in a string when it is above 2^53-1.' });
export type WireTicket = z.infer<typeof WireTicket>;

export function wireTicket(digits: Ticket): WireTicket {
  const number = Number(digits);
  return Number.isSafeInteger(number) ? number : digits;
}

export const IsoTime = z.iso.datetime();

export const symbolName = line(64).describe("The broker's exact name.");

/** The fields of a list that is paged from the newest. */
export const paging = {
  before: z
    .string()
    .trim()
    .regex(/^[a-z]{2,4}_[0-9a-z]{26}$/, "must be the previous page's `next`")
    .optional()
    .describe("The previous page's `next`."),
  limit: count(1, 200).default(50).describe('Items on a page.'),
};

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next: z.string().nullable().describe('Null on the last page.') });
}

/** `rows` were read with `limit + 1`, which tells whether another page follows. */
export function toPage<Row extends { id: string }, Item>(rows: Row[], limit: number, view: (row: Row) => Item) {
  const shown = rows.slice(0, limit);
  return { items: shown.map(view), next: rows.length > limit ? (shown.at(-1)?.id ?? null) : null };
}

/** For a list that REST gives whole unless asked not to. */
export const ListLimit = z.object({ limit: count(1, 100_000).optional().describe('At most this many.') });
export type ListLimit = z.infer<typeof ListLimit>;
