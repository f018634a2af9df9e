import { z } from 'zod';
import { AccountRecordView } from '../accounts/accounts.dto.js';
import { EntryBar, RiskStatus } from '../guard/status/risk-status.dto.js';
import { IsoTime, count, paging } from '../platform/api/fields.js';
import { ACCOUNT_MODES } from '../trading/vocabulary.js';
import { GUARD_STATES } from './guard-state.js';

export const StandingsQuery = z.object({
  after: paging.before,
  limit: count(1, 100).default(50).describe('Accounts on a page.'),
});
export type StandingsQuery = z.infer<typeof StandingsQuery>;

const Funds = z.object({
  as_of: IsoTime.describe('When they were read.'),
  currency: z.string().nullable(),
  trade_mode: z.enum(ACCOUNT_MODES).nullable(),
  balance: z.number(),
  equity: z.number(),
});
export type Funds = z.infer<typeof Funds>;

export const Day = z.object({
  began_at: IsoTime.describe("By the limits' `reset_time` and `zone`."),
  closed: z.number().describe("Today's deals, after costs. Money that was paid in or out does not count."),
  result: z
    .number()
    .nullable()
    .describe('`closed`, with the change of the open profit today. Null if that at the start of the day is not known.'),
});
export type Day = z.infer<typeof Day>;

const Live = RiskStatus.pick({ gauges: true, open_risk: true }).extend({
  day: Day.nullable().describe('Null while the history cannot be read.'),
  open_profit: z.number(),
  positions: z.int(),
  orders: z.int().describe('Pending orders.'),
});
export type Live = z.infer<typeof Live>;

export const AccountStanding = AccountRecordView.extend({
  guard: z.object({
    state: z.enum(GUARD_STATES).describe('`guarded`: it has a loss limit, which is being watched and can close.'),
    message: z.string(),
  }),
  entries_barred_by: z.array(EntryBar).describe('Without `live`, only the reasons that need no terminal.'),
  warnings: z.array(z.string()).describe('News that is near, a breach that the reset would bring, and the like.'),
  funds: Funds.nullable().describe('The last that are known, however old.'),
  live: Live.nullable().describe('Null while the terminal does not answer. The open risk is then not known.'),
}).meta({ id: 'AccountStanding' });
export type AccountStanding = z.infer<typeof AccountStanding>;
