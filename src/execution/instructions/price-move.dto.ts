import { z } from 'zod';
import { choice } from '../../platform/api/fields.js';

const MAX_MOVE = 10_000;
const UNITS = ['percent', 'pips'] as const;

/** A `PriceMoveLimit`, as a copier and a hook take it and show it. */
export const PriceMoveField = z.strictObject({ unit: choice(UNITS), value: z.number().positive().max(MAX_MOVE) });
export const PriceMoveView = z.object({ unit: z.enum(UNITS), value: z.number() });
