import { z } from 'zod';
import { WireTicket, wireTicket } from '../../platform/api/fields.js';
import { RequestView, requestView } from '../requests/request.views.js';
import type { SweepReport } from './sweeper.js';

export const SweepView = z.object({
  cancelled: z.array(z.object({ order: WireTicket, request: RequestView })),
  closed: z
    .array(z.object({ position: WireTicket, request: RequestView }))
    .describe("An entry here is an attempt: read its request's state."),
  remaining: z
    .object({ positions: z.int(), orders: z.int() })
    .nullable()
    .describe('What the last read still showed; null if the terminal did not answer it.'),
  message: z.string(),
});

export function sweepView({ requests, remaining }: SweepReport): Omit<z.infer<typeof SweepView>, 'message'> {
  return {
    cancelled: requests.flatMap((request) =>
      'order' in request.intent ? { order: wireTicket(request.intent.order), request: requestView(request) } : [],
    ),
    closed: requests.flatMap((request) =>
      'position' in request.intent
        ? { position: wireTicket(request.intent.position), request: requestView(request) }
        : [],
    ),
    remaining: remaining && { positions: remaining.positions.length, orders: remaining.orders.length },
  };
}

export function leftNothing({ remaining }: SweepReport): boolean {
  return remaining !== null && remaining.positions.length + remaining.orders.length === 0;
}

export function describeRemaining({ remaining }: SweepReport): string {
  if (!remaining) return 'The terminal did not answer the last read, so what is still open is not known.';
  return `Still open: ${remaining.positions.length} positions and ${remaining.orders.length} orders.`;
}

export const ClosePositionsView = SweepView.extend({
  done: z.boolean().describe('Everything that matched when the call was first made is gone.'),
  replayed: z.literal(true).optional(),
}).meta({ id: 'ClosePositionsOutcome' });
export type ClosePositionsView = z.infer<typeof ClosePositionsView>;
