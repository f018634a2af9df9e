/** Fields that several trade calls share. */
import { z } from 'zod';

/** `hk:` is for alerts' requests and `fg:` for Fillgate's own. */
const RESERVED_KEY = /^(hk|fg):/;

export const keyed = {
  idempotency_key: z
    .string()
    .min(1)
    .max(128)
    .regex(/^[\x20-\x7e]*$/, 'must be printable ASCII, such as a UUID')
    .refine((key) => !RESERVED_KEY.test(key), 'must not start with hk: or fg:, which are reserved')
    .optional()
    .describe('New for each trade, such as a UUID. A repeat with it never trades twice.'),
};

export const deviation = z
  .int()
  .min(0)
  .max(2 ** 31 - 1)
  .optional()
  .describe('Slippage in points. Market execution ignores it.');
