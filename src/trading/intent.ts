/**
 * A trade as its caller asked for it. Whatever is left out is filled in from the terminal just before the send:
 * see `completeRequest`.
 */
import { z } from 'zod';
import { FILLINGS, PLACEABLE_ORDER_TYPES, SIDES, TIME_TYPES } from './vocabulary.js';

const ticket = z.string().regex(/^\d{1,20}$/);
const price = z.number().optional();
const levels = { sl: price, tp: price };
const lifetime = { type_time: z.enum(TIME_TYPES).optional(), expiration: z.int().optional() };
const dealing = {
  volume: z.number(),
  price,
  deviation: z.int().optional(),
  type_filling: z.enum(FILLINGS).optional(),
  magic: ticket.optional(),
  comment: z.string(),
};
/** `position` is the ticket when the request was made; `identifier` finds it again if the broker changes that. */
const target = { position: ticket, identifier: ticket, symbol: z.string(), side: z.enum(SIDES) };

export const TradeIntent = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('place'),
    symbol: z.string(),
    type: z.enum(PLACEABLE_ORDER_TYPES),
    stoplimit: price,
    ...dealing,
    ...levels,
    ...lifetime,
    /** On a netting account: it goes only against the position, and can open nothing. */
    reduce_only: z.boolean().optional(),
    /** A market order goes without its levels, always or if the broker takes none on it. The gateway then sets them. */
    levels_after_fill: z.enum(['always', 'if_refused']).optional(),
  }),
  z.object({
    kind: z.literal('modify'),
    order: ticket,
    symbol: z.string(),
    price,
    stoplimit: price,
    ...levels,
    ...lifetime,
  }),
  z.object({ kind: z.literal('cancel'), order: ticket, symbol: z.string() }),
  // With `tighten_only`, a stop that has been moved further meanwhile stays where it is.
  z.object({ kind: z.literal('levels'), ...target, ...levels, tighten_only: z.boolean().optional() }),
  z.object({ kind: z.literal('close'), ...target, ...dealing }),
  z.object({
    kind: z.literal('close_by'),
    ...target,
    position_by: ticket,
    identifier_by: ticket,
    magic: ticket.optional(),
    comment: z.string(),
  }),
]);
export type TradeIntent = z.infer<typeof TradeIntent>;
export type IntentOf<Kind extends TradeIntent['kind']> = Extract<TradeIntent, { kind: Kind }>;
