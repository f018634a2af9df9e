/** The inputs of the trade calls. Whether a volume, a stop or a filling is allowed is left to the broker. */
import { z } from 'zod';
import { isBefore1970, looksLikeMilliseconds, moment } from '../market/moment.js';
import { choice, line, paging, symbolName, ticket } from '../platform/api/fields.js';
import {
  FILLINGS,
  PLACEABLE_ORDER_TYPES,
  TIME_TYPES,
  isMarketType,
  isStopLimitType,
  needsExpiration,
} from '../trading/vocabulary.js';
import { BreachView, SentView } from './requests/request.views.js';
import { STATES } from './requests/stages.js';
import { deviation, keyed } from './requests/trade-fields.js';

const price = z.number().min(0).max(1e12).optional();
const lots = z.number().positive().max(1e9);
const level = (name: string, absent: string) => price.describe(`The ${name} as a price. ${absent}`);
const KEPT = 'Left out, it stays; 0 removes it.';

const lifetime = {
  type_time: choice(TIME_TYPES).optional().describe("A pending order's lifetime. specified needs `expiration`."),
  expiration: moment('end')
    .refine((time) => !isBefore1970(time), 'must not be negative')
    .refine((time) => !looksLikeMilliseconds(time), 'looks like milliseconds; give seconds')
    .optional()
    .describe("An ISO time, or seconds on the broker's clock."),
};

const dealing = {
  deviation,
  type_filling: choice(FILLINGS).optional().describe('Default: one that the symbol allows.'),
  magic: ticket.optional().describe('Your own number, kept by MT5.'),
  comment: z.string().max(31).optional().describe('16 of A-Z a-z 0-9 _ - are kept.'),
};

const positionTicket = { position: ticket.describe("The position's `ticket`.") };
const orderTicket = { order: ticket.describe("The pending order's `ticket`.") };

export const CheckOrder = z
  .object({
    symbol: symbolName,
    type: choice(PLACEABLE_ORDER_TYPES).describe('buy and sell trade now; the others are pending.'),
    volume: lots.describe('Lots, not units or money.'),
    price: price.describe("A pending order's price. Leave it out for buy and sell."),
    stoplimit: price.describe("A stop-limit's limit price."),
    sl: level('stop loss', 'A netted position keeps its own unless this is tighter.'),
    tp: level('take profit', 'Left out, a netted position keeps its own.'),
    ...lifetime,
    ...dealing,
  })
  .superRefine((order, context) => {
    const demand = (field: string, reason: string) =>
      context.addIssue({ code: 'custom', path: [field], message: `is required for ${reason}` });
    if (!isMarketType(order.type) && order.price === undefined) demand('price', `a ${order.type} order`);
    if (isStopLimitType(order.type) && order.stoplimit === undefined) demand('stoplimit', `a ${order.type} order`);
    if (order.type_time && needsExpiration(order.type_time) && !order.expiration) {
      demand('expiration', `type_time ${order.type_time}`);
    }
  });
export type CheckOrder = z.infer<typeof CheckOrder>;

export const PlaceOrder = CheckOrder.safeExtend(keyed);
export type PlaceOrder = z.infer<typeof PlaceOrder>;

const someOf = (...given: unknown[]) => given.some((value) => value !== undefined);

export const ModifyOrder = z
  .object({
    ...orderTicket,
    ...keyed,
    price: price.describe('The new price.'),
    stoplimit: price.describe("A stop-limit's new limit price."),
    sl: level('stop loss', KEPT),
    tp: level('take profit', KEPT),
    ...lifetime,
  })
  .refine(
    (change) => someOf(change.price, change.stoplimit, change.sl, change.tp, change.type_time, change.expiration),
    'Give at least one of price, stoplimit, sl, tp, type_time and expiration',
  );
export type ModifyOrder = z.infer<typeof ModifyOrder>;

export const CancelOrder = z.object({ ...orderTicket, ...keyed });
export type CancelOrder = z.infer<typeof CancelOrder>;

export const SetPositionLevels = z
  .object({ ...positionTicket, ...keyed, sl: level('stop loss', KEPT), tp: level('take profit', KEPT) })
  .refine(({ sl, tp }) => someOf(sl, tp), 'Give sl, tp or both');
export type SetPositionLevels = z.infer<typeof SetPositionLevels>;

export const ClosePosition = z
  .object({
    ...positionTicket,
    ...keyed,
    volume: lots.optional().describe('Lots to close. Default: the whole position.'),
    percent: z.number().positive().max(100).optional().describe('Instead of volume: 50 closes half, rounded down.'),
    price: price.describe('Default: the quote.'),
    ...dealing,
  })
  .refine(({ volume, percent }) => volume === undefined || percent === undefined, 'Give volume or percent, not both');
export type ClosePosition = z.infer<typeof ClosePosition>;

export const CloseBy = z.object({
  ...positionTicket,
  ...keyed,
  position_by: ticket.describe('The ticket of an opposite position on the same symbol.'),
});
export type CloseBy = z.infer<typeof CloseBy>;

export const NamedRequest = z.object({ request: line(200).describe("The request's id, req_...") });
export type NamedRequest = z.infer<typeof NamedRequest>;

export const RequestFilter = z.object({
  state: choice(STATES).optional().describe('Only requests in this state.'),
  symbol: symbolName.optional().describe('Only this symbol.'),
  ...paging,
});
export type RequestFilter = z.infer<typeof RequestFilter>;

export const HandSettlement = NamedRequest.extend({
  outcome: choice(['executed', 'not_executed']),
  reason: line(500).describe('What you found at the broker.'),
});
export type HandSettlement = z.infer<typeof HandSettlement>;

export const CheckView = z
  .object({
    error: z.literal('limit_exceeded').optional(),
    ...BreachView.partial().shape,
    sent: SentView,
    result: z.object({
      passed: z.boolean(),
      retcode: z.int(),
      retcode_name: z.string(),
      comment: z.string(),
      margin: z.number().describe('What the trade needs.'),
      balance: z.number(),
      equity: z.number(),
      profit: z.number(),
      margin_free: z.number(),
      margin_level: z.number(),
    }),
    sl: z.number().describe("The stop loss that would stand: the order's, a netted position's or the default one."),
    risk: z
      .number()
      .nullable()
      .describe('What is lost at that stop, with commission and a netted position that it adds to. Null without one.'),
    message: z.string(),
  })
  .meta({ id: 'CheckView' });
export type CheckView = z.infer<typeof CheckView>;

export const CredentialRequests = z.object({ credential: line(40).describe('An id, key_... or con_...'), ...paging });
export type CredentialRequests = z.infer<typeof CredentialRequests>;
