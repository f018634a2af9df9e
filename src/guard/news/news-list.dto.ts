import { z } from 'zod';
import { CompletenessView, currency, EventView } from '../../news/news.dto.js';
import { choice, count, IsoTime, line } from '../../platform/api/fields.js';
import { EVENT_IMPACTS, MAX_AHEAD_DAYS } from '../../news/calendar.js';
import { IMPACTS } from '../../trading/limits.js';

export const NewsQuery = z.object({
  account: line(100).optional().describe('Adds when its rules bar entries.'),
  symbol: line(64).optional().describe("Only its currencies' events."),
  currency: currency.optional().describe('Such as USD.'),
  impact: choice(IMPACTS).optional().describe('At least this.'),
  days: count(1, MAX_AHEAD_DAYS).default(7).describe('Ahead.'),
  limit: count(1, 1000).default(200).describe('At most this many.'),
});
export type NewsQuery = z.infer<typeof NewsQuery>;

export const NewsList = CompletenessView.extend({
  up_to_date: z.boolean().describe('While it is false, an account with a news rule opens nothing.'),
  message: z.string().optional().describe('What to do, if it is not.'),
  events: z.array(
    z.object({
      ...EventView.shape,
      entries_barred: z.object({ from: IsoTime, to: IsoTime }).optional().describe("By the account's rules."),
    }),
  ),
  more: z.int().describe('How many further events `limit` left out.'),
  feed: z
    .object({
      fetched_at: IsoTime.nullable(),
      problem: z.string().nullable().describe('Why the last attempt failed.'),
      undated: z
        .array(z.object({ currency: z.string(), impact: z.enum(EVENT_IMPACTS), title: z.string() }))
        .describe('Events that it lists without a date. They bar nothing.'),
    })
    .nullable()
    .describe('Null while the feed is off.'),
}).meta({ id: 'NewsList' });
export type NewsList = z.infer<typeof NewsList>;
