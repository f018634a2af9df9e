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
    .describe(
      'Your own unique name for this trade, such as a UUID. Repeating a call with the same key never trades twice: ' +
        'it answers with the first request. Use a new key for each new trade.',
    ),
};

export const deviation = z
  .int()
  .min(0)
  .max(2 ** 31 - 1)
  .optional()
  .describe('Slippage to accept, in points. Only instant and request execution heed it.');
