import { z } from 'zod';
import { WireTicket, choice, symbolName, ticket, wireTicket } from '../platform/api/fields.js';
import {
  FAULT_KINDS,
  MANUAL_TYPES,
  PaperFault,
  TRANSFER_KINDS,
  type ManualResult,
  type PaperState,
} from '../protocol/paper.js';
import { isMarketType } from '../trading/vocabulary.js';

export const PaperSymbol = z.object({ symbol: symbolName });
export type PaperSymbol = z.infer<typeof PaperSymbol>;

const price = z.number().positive().max(1e9);

export const HeldPrice = PaperSymbol.extend({ bid: price, ask: price }).refine(({ bid, ask }) => ask >= bid, {
  path: ['ask'],
  error: 'must not be below bid',
});
export type HeldPrice = z.infer<typeof HeldPrice>;

export const NewFault = z.object({
  kind: choice(FAULT_KINDS),
  count: z.int().min(1).max(100_000).default(1).describe('How many sends or reads meet it.'),
  ms: z.int().min(0).max(86_400_000).optional().describe('The delay, or how long the condition holds.'),
});
export type NewFault = z.infer<typeof NewFault>;

export const NewTransfer = z.object({
  amount: z
    .number()
    .min(-1e12)
    .max(1e12)
    .multipleOf(0.01, 'must be whole cents')
    .refine((amount) => amount !== 0, 'must not be 0')
    .describe("In the account's currency. A negative amount is taken out."),
  kind: choice(TRANSFER_KINDS).default('balance').describe('`bonus` and `credit` change the credit, not the balance.'),
});
export type NewTransfer = z.infer<typeof NewTransfer>;

export const Rollover = z.object({ nights: z.int().min(1).max(365).default(1).describe('3 is a triple day.') });
export type Rollover = z.infer<typeof Rollover>;

const MANUAL_FIELDS = {
  open: { required: ['symbol', 'type', 'volume'], optional: ['price', 'sl', 'tp', 'magic'] },
  modify: { required: ['order'], optional: ['price', 'sl', 'tp'] },
  cancel: { required: ['order'], optional: [] },
  close: { required: ['position'], optional: ['volume'] },
  levels: { required: ['position'], optional: ['sl', 'tp'] },
};

const level = z.number().min(0).max(1e9).optional();

export const NewManualTrade = z
  .object({
    action: choice(['open', 'close', 'levels', 'modify', 'cancel']),
    symbol: symbolName.optional(),
    type: choice(MANUAL_TYPES).optional(),
    price: z.number().positive().max(1e9).optional().describe('Of a pending order.'),
    order: ticket.optional().describe('The ticket, for `modify` and `cancel`.'),
    volume: z.number().positive().optional().describe('Lots. A close without it closes the whole position.'),
    position: ticket.optional().describe('The ticket, for `close` and `levels`.'),
    magic: ticket.optional().describe('Opens it as an expert advisor with this magic number does.'),
    sl: level.describe('With `levels`, 0 removes the stop and leaving it out keeps it.'),
    tp: level.describe('As `sl`, for the target.'),
  })
  .superRefine(({ action, ...fields }, context) => {
    const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    const { required, optional } = MANUAL_FIELDS[action];
    for (const field of required) if (!(field in fields)) refuse(field, `is required for ${action}`);
    for (const field of Object.keys(fields)) {
      if (![...required, ...optional, 'account'].includes(field)) refuse(field, `cannot go with ${action}`);
    }
    if (action === 'open' && fields.type && isMarketType(fields.type) !== (fields.price === undefined))
      refuse('price', fields.price ? 'cannot go with a market order' : 'is required for a pending order');
    if (action === 'levels' && (fields.sl ?? fields.tp) === undefined) refuse('sl', 'or tp is required for levels');
  });
export type NewManualTrade = z.infer<typeof NewManualTrade>;

export const PaperView = z
  .object({
    sends: z.int().describe('How many requests have reached the broker, whatever came of them.'),
    faults: z.array(PaperFault),
    held_prices: z.array(z.object({ symbol: z.string(), bid: z.number(), ask: z.number() })),
  })
  .meta({ id: 'PaperView' });

export function paperView({ sends, faults, heldPrices }: PaperState): z.infer<typeof PaperView> {
  return { sends, faults, held_prices: heldPrices };
}

export const ManualTradeView = PaperView.extend({
  position: WireTicket.describe('The position that was opened or changed. 0 for a pending order.'),
  order: WireTicket.describe('0 for a change of levels, as is `deal`.'),
  deal: WireTicket,
}).meta({ id: 'PaperManualTrade' });

export function manualTradeView(result: PaperState & ManualResult): z.infer<typeof ManualTradeView> {
  const { position, order, deal } = result;
  return { ...paperView(result), position: wireTicket(position), order: wireTicket(order), deal: wireTicket(deal) };
}
