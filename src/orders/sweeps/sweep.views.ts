import { z } from 'zod';
import { WireTicket, wireTicket } from '../../platform/api/fields.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { RequestView, requestView } from '../requests/request.views.js';
import { SUCCEEDED, UNRESOLVED } from '../requests/stages.js';
import type { SweepReport } from './sweeper.js';

export const SweepView = z.object({
  cancelled: z.array(z.object({ order: WireTicket, request: RequestView })),
  closed: z
    .array(z.object({ position: WireTicket, request: RequestView }))
    .describe("An entry here is an attempt: read its request's state."),
  remaining: z
    .object({ positions: z.int(), orders: z.int() })
    .nullable()
    .describe('What the last read still showed, whenever it was opened; null if the terminal did not answer it.'),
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

export function leftNothing({ remaining }: Pick<SweepReport, 'remaining'>): boolean {
  return (
    remaining !== null && remaining.positions.length + remaining.orders.length + (remaining.unlisted?.length ?? 0) === 0
  );
}

/**
 * A request that failed, if anything is still open. With nothing open a failure is harmless: a stop loss may have got
 * there first.
 */
export function refusedIn(report: SweepReport): StoredRequest | undefined {
  const failed = report.requests.find(({ stage }) => !SUCCEEDED.includes(stage) && !UNRESOLVED.includes(stage));
  return leftNothing(report) ? undefined : failed;
}

export function describeRemaining({ remaining }: Pick<SweepReport, 'remaining'>): string {
  if (!remaining) return 'The terminal did not answer the last read, so what is still open is not known.';
  const { positions, orders, unlisted = [] } = remaining;
  const late =
    unlisted.length > 0 ? ` ${unlisted.length} orders have gone through, and the terminal does not list them yet.` : '';
  return `Still open: ${positions.length} positions and ${orders.length} orders.${late}`;
}

export const ClosePositionsView = SweepView.extend({
  done: z.boolean().describe('Everything that matched when the call was first made is gone.'),
  replayed: z.literal(true).optional(),
}).meta({ id: 'ClosePositionsOutcome' });
export type ClosePositionsView = z.infer<typeof ClosePositionsView>;

/** `report.remaining` is all that matches now, which can be more than the batch was for. */
export function describeBatch(
  report: SweepReport,
  {
    done,
    underWay,
    isReportOnly,
    firstUsed,
  }: { done: boolean; underWay: boolean; isReportOnly: boolean; firstUsed: Date | false },
): string {
  const replay =
    firstUsed &&
    `This key was first used at ${firstUsed.toISOString()}${isReportOnly ? ', and nothing was closed now' : ''}.`;
  const advice = underWay ? 'Repeat the call with the same key to follow it.' : "Each request's message says why.";
  let outcome = 'Everything that matched is gone.';
  if (!done) outcome = `${describeRemaining(report)} ${advice}`;
  else if (!leftNothing(report))
    outcome = `${describeRemaining(report)} They came after the first call, so closing them takes a new key.`;
  else if (report.requests.length === 0)
    outcome = "Nothing matched, so nothing was sent. Symbols need the broker's exact spelling.";
  const doubt =
    done &&
    report.unanswered.length > 0 &&
    'An order whose outcome is not known yet may still add to the account: look again once it has settled.';
  return [replay, outcome, doubt].filter(Boolean).join(' ');
}

/** For keeping an account flat: when to sweep again if the feed reports no trade before then. */
export function pauseAfter(report: SweepReport): number {
  return leftNothing(report) && report.unanswered.length === 0 ? 10_000 : 1000;
}
