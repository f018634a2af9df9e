import { z } from 'zod';
import { MAX_NAME_LENGTH } from '../../accounts/unique-names.js';
import { IsoTime, WireTicket, line, pageOf, paging } from '../../platform/api/fields.js';
import { NoticeView } from '../../platform/notice.dto.js';
import { since } from './since.js';

export const NoticeQuery = z.object({
  since: since.optional().describe('A span such as 12h or 3d, or an ISO time.'),
  account: line(MAX_NAME_LENGTH).optional().describe('Only this one, by name or id.'),
  ...paging,
});
export type NoticeQuery = z.infer<typeof NoticeQuery>;

const Fill = z.object({
  at: IsoTime,
  position: WireTicket,
  message: z.string(),
  result: z.number().optional().describe("Of a close: its profit after this deal's costs."),
});
export type Fill = z.infer<typeof Fill>;

const AccountFills = z
  .object({
    account: z.string(),
    name: z.string(),
    currency: z.string().optional(),
    net: z.number().nullable().describe('Of all its deals in the period, after costs. Null if they could not be read.'),
    fills: z.array(Fill).describe('The newest first.'),
    more: z.int().optional().describe('How many earlier fills were left out.'),
    message: z.string().optional().describe('Why its fills are not known.'),
  })
  .meta({ id: 'AccountFills' });
export type AccountFills = z.infer<typeof AccountFills>;

export const NoticePage = pageOf(NoticeView).extend({
  since: IsoTime.optional(),
  trading: z
    .array(AccountFills)
    .optional()
    .describe('With `since`, on the first page. An account that is known to have had no deal is left out.'),
  accounts_not_read: z.int().optional().describe('Past the most that one call reads. Ask for each with `account`.'),
});
export type NoticePage = z.infer<typeof NoticePage>;
