import { z } from 'zod';
import { ActorView } from '../audit/audit.dto.js';
import { DELIVERY_STATES } from '../execution/deliveries/delivery.entity.js';
import { ExitRulesView } from '../execution/exit-plans/exit-rules.view.js';
import { INSTRUCTION_ACTIONS } from '../execution/instructions/instruction.js';
import { DELIVERY_REASONS } from '../execution/instructions/reasons.js';
import { CureView } from '../platform/api/cure.dto.js';
import { IsoTime, WireTicket } from '../platform/api/fields.js';
import { ORDER_TYPES } from '../trading/vocabulary.js';
import { WITHDRAWALS } from './instruction.entities.js';

export const INSTRUCTION_STATUSES = [200, 202, 207, 409, 422] as const;

export const OneInstruction = z.object({ instruction: z.string().trim().describe('Its id, ins_...') });
export type OneInstruction = z.infer<typeof OneInstruction>;

export const OpenedView = z
  .object({
    symbol: z.string().describe("The broker's name for it."),
    type: z.enum(ORDER_TYPES),
    lots: z.number(),
    closes_lots: z
      .number()
      .optional()
      .describe('Those of its lots that close the opposite position of a netting account.'),
    price: z.number().describe("The fill's, or the pending order's. Before a fill, the quote that it was planned at."),
    order: WireTicket.nullable(),
    position: WireTicket.nullable().describe('Null for a pending order, or where the terminal did not name it.'),
    sl: z.number().nullable(),
    tp: z.number().nullable(),
    loss_at_stop: z
      .number()
      .nullable()
      .describe('What these lots lose at sl, with commission. Null without a stop, or if it could not be measured.'),
    currency: z.string(),
    sizing: z.string().describe('How the lots were worked out.'),
    plan: ExitRulesView.nullable().describe('What Fillgate goes on to do with the position.'),
  })
  .meta({ id: 'OpenedTrade' });
export type OpenedView = z.infer<typeof OpenedView>;

export const AccountOutcome = z
  .object({
    account: z.string(),
    name: z.string().nullable().describe('Null once the account is removed.'),
    state: z.enum([...DELIVERY_STATES, 'awaiting_approval']),
    reason: z.enum([...new Set([...DELIVERY_REASONS, ...WITHDRAWALS])]).nullable(),
    message: z.string().nullable(),
    cure: CureView.optional(),
    trade: OpenedView.nullable().describe('What it opened. In a test or before approval, what it would open.'),
    requests: z.array(z.string()),
    trace: z.array(z.string()).optional().describe('How it was worked out. Left out of the answer to an entry.'),
  })
  .meta({ id: 'AccountOutcome' });
export type AccountOutcome = z.infer<typeof AccountOutcome>;

export const InstructionView = z
  .object({
    instruction: z.string(),
    state: z
      .enum(['awaiting_approval', 'running', 'done', 'nothing_to_do', 'partial', 'not_done', 'unknown'])
      .describe('Over all of its accounts. `unknown`: it may have traded before the database was restored.'),
    message: z.string(),
    error: z.enum(['not_done', 'restored']).optional(),
    approval_url: z.string().optional().describe('While it waits for a person.'),
    approve_by: IsoTime.optional(),
    test: z.literal(true).optional().describe('Nothing was sent.'),
    needs_approval: z.literal(true).optional().describe('In a test: the real call would wait for a person.'),
    replayed: z.literal(true).optional().describe('This call sent nothing: its key was known.'),
    accounts: z.array(AccountOutcome),
    workspace: z.string(),
    action: z.enum(INSTRUCTION_ACTIONS),
    words: z.record(z.string(), z.unknown()).describe('What was asked for.'),
    note: z.string().nullable().describe("Its maker's text, never an instruction."),
    source: z.string(),
    actor: ActorView,
    trigger: z.string().optional(),
    created_at: IsoTime,
    finished_at: IsoTime.nullable().describe('Null while it waits or is under way.'),
  })
  .meta({ id: 'Instruction' });
export type InstructionView = z.infer<typeof InstructionView>;
