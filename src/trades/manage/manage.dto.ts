import { z } from 'zod';
import { DELIVERY_REASONS } from '../../execution/instructions/reasons.js';
import { keyed } from '../../orders/requests/trade-fields.js';
import { WireTicket, ticket } from '../../platform/api/fields.js';
import { InstructionView } from '../instruction.dto.js';
import { protectionChange, side, symbol } from '../words/fields.js';
import { PlanView } from './planned-position.view.js';

export const MAX_MANAGED = 200;

export const ManagePositions = z.object({
  positions: z.array(ticket).min(1).max(MAX_MANAGED).optional().describe('Tickets.'),
  symbol: symbol.optional().describe("A common name or the broker's."),
  side: side.optional().describe('Only these.'),
  winners: z.boolean().optional().describe('true: only those in profit after costs.'),
  sl: protectionChange.sl.describe('As in open_trade, or clear.'),
  tp: protectionChange.tp.describe('Replaces the take profit and its rungs. [] clears.'),
  trailing: protectionChange.trailing.describe('As in open_trade, or clear.'),
  break_even: protectionChange.break_even.describe('{}: now, covering costs. Or as in open_trade, or clear.'),
  close_at: protectionChange.close_at.describe('A time with its zone, or "clear".'),
  idempotency_key: keyed.idempotency_key.describe(
    'Your own unique name for this call. A repeat changes nothing twice.',
  ),
});
export type ManagePositions = z.infer<typeof ManagePositions>;

export const PositionOutcome = z
  .object({
    position: WireTicket,
    symbol: z.string().optional().describe('Left out, with the levels and the plan, once it cannot be read.'),
    outcome: z.enum(['done', 'refused', 'running', 'closed']),
    reason: z.enum(DELIVERY_REASONS).optional().describe('Why it was refused, wholly or in part.'),
    stop: z
      .enum(['moved', 'stays', 'waits'])
      .optional()
      .describe('For a change of sl, trailing or break_even. `stays`: it is there already, or better.'),
    sl: z.number().optional(),
    tp: z.number().optional(),
    plan: PlanView.optional(),
    message: z.string(),
  })
  .meta({ id: 'PositionOutcome' });
export type PositionOutcome = z.infer<typeof PositionOutcome>;

export const ManagedView = InstructionView.pick({
  instruction: true,
  state: true,
  message: true,
  error: true,
  replayed: true,
})
  .extend({ positions: z.array(PositionOutcome) })
  .meta({ id: 'ManagedPositions' });
export type ManagedView = z.infer<typeof ManagedView>;
