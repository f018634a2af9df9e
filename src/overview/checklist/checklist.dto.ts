import { z } from 'zod';

export const ChecklistView = z
  .object({
    steps: z
      .object({
        account: z.boolean().describe('An account has been added.'),
        hook: z.boolean().describe('A hook has an account to trade.'),
        alert_trade: z.boolean().describe('An alert has traded.'),
        ai_app: z.boolean().describe('An AI app that may trade is connected.'),
        ai_trade: z.boolean().describe('A trade through MCP has gone through.'),
      })
      .nullable()
      .describe('Null once all are done, or the checklist is hidden.'),
    hook: z.string().nullable().describe('The hook to go on with.'),
  })
  .meta({ id: 'Checklist' });
export type ChecklistView = z.infer<typeof ChecklistView>;
