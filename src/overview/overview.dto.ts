import { z } from 'zod';
import { IsoTime, count } from '../platform/api/fields.js';

export const EquityQuery = z.object({
  days: count(1, 400).default(1).describe('How far back. Up to 2 gives a point a minute, more gives one an hour.'),
});
export type EquityQuery = z.infer<typeof EquityQuery>;

export const EquityCurve = z
  .object({
    step_s: z.int(),
    points: z
      .array(z.object({ at: IsoTime, balance: z.number(), equity: z.number() }))
      .describe(
        'The oldest first: how the period began, each change, and the present while the terminal is connected.',
      ),
  })
  .meta({ id: 'EquityCurve' });
export type EquityCurve = z.infer<typeof EquityCurve>;
