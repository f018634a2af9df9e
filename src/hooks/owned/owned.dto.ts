import { z } from 'zod';
import { line, ticket, WireTicket } from '../../platform/api/fields.js';
import { LaneView } from './lane.views.js';

export const ReleaseOwned = z.object({
  hook: line(32).describe("The hook's id, hk_..., as list_owned gives it. A deleted hook's works too."),
  tag: z.string().trim().max(16).optional().describe('Left out, the untagged lane.'),
  symbol: line(128).describe("The lane's symbol, as list_owned gives it."),
});
export type ReleaseOwned = z.infer<typeof ReleaseOwned>;

export const ReleasedView = z.object({ released: LaneView, message: z.string() });

export const ReleaseStops = z.object({ position: ticket.describe('Its `identifier`, from list_positions.') });
export type ReleaseStops = z.infer<typeof ReleaseStops>;

export const ReleasedStopsView = z.object({ position: WireTicket, message: z.string() });
