import { z } from 'zod';

const id = z.string().optional();

export const FactsView = z
  .object({ account: id, hook: id, copier: id, alert: id, instruction: id, request: id, symbol: z.string().optional() })
  .meta({ id: 'Facts', description: 'What it is about.' });

export const CureView = z
  .object({
    label: z.string().describe('What a button that leads there says.'),
    path: z.string().describe("The dashboard's page, below /app."),
    tool: z.string().optional().describe('The MCP tool to call next.'),
  })
  .meta({ id: 'Cure', description: 'Where it can be put right.' });
