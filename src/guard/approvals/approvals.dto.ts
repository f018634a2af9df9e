import { z } from 'zod';
import { AccountRequestView } from '../../orders/requests/request.views.js';
import { IsoTime } from '../../platform/api/fields.js';
import { ORDER_TYPES } from '../../trading/vocabulary.js';

const Terms = z.object({ price: z.number(), stoplimit: z.number(), sl: z.number(), tp: z.number() });

export const WaitingInstruction = z
  .object({
    instruction: z.string().describe('For get_instruction, which has its lots and its loss on each account.'),
    accounts: z.array(z.string()),
    message: z.string(),
    approval_url: z.string(),
    created_at: IsoTime,
  })
  .meta({ id: 'WaitingInstruction' });
export type WaitingInstruction = z.infer<typeof WaitingInstruction>;

export const ApprovalView = z
  .object({
    request: AccountRequestView,
    asked_by: z.string().describe("The key's or the app's name."),
    expires_at: IsoTime,
    price_then: z.number(),
    price_now: z.number().nullable(),
    risk: z
      .number()
      .nullable()
      .describe(
        'What is lost at its stop, with a netted position that it adds to. Null without one, or without a price.',
      ),
    currency: z.string().nullable(),
    change: z
      .object({
        of: z.enum(['order', 'position']),
        type: z.enum(ORDER_TYPES),
        volume: z.number(),
        before: Terms,
        after: Terms,
      })
      .nullable()
      .describe('For a change to a pending order or to the stop of a position. Null for a new order.'),
  })
  .meta({ id: 'Approval' });
export type ApprovalView = z.infer<typeof ApprovalView>;
