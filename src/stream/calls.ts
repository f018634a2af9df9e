/** What a client may ask over its socket. */
import { z } from 'zod';
import { symbolName } from '../platform/api/fields.js';
import { validate } from '../platform/api/validate.js';
import { ApiError } from '../platform/errors.js';

const MAX_TICK_SYMBOLS = 100;

const Envelope = z.object({
  id: z.string().max(128),
  method: z.string(),
  path: z.string(),
  body: z.unknown().optional(),
});
const TickSet = z.object({ symbols: z.array(symbolName) });

interface CallReply {
  frame: object;
  /** The socket's tick set from now on, if the call changes it. */
  symbols?: string[];
}

/** `overLimit` is the refusal for a socket that calls too often. */
export function replyTo(text: string, overLimit?: ApiError): CallReply {
  const given = parsed(text);
  const call = Envelope.safeParse(given).data;
  if (!call) {
    const id = Envelope.pick({ id: true }).safeParse(given).data?.id ?? null;
    const message = 'Send the word ping, or a JSON object with the strings id, method and path.';
    return { frame: { type: 'error', id, error: 'invalid_request', message } };
  }
  const { id } = call;
  if (call.method.toUpperCase() !== 'PUT' || call.path !== '/ticks') {
    return { frame: { type: 'error', id, error: 'no_such_route', message: 'The only call is PUT /ticks.' } };
  }
  try {
    if (overLimit) throw overLimit;
    const symbols = [...new Set(validate(TickSet, call.body ?? {}).symbols)];
    if (symbols.length > MAX_TICK_SYMBOLS) {
      throw new ApiError(
        'too_many_symbols',
        `A socket takes at most ${MAX_TICK_SYMBOLS} symbols. Its set is unchanged.`,
      );
    }
    return { frame: { type: 'response', id, status: 200, body: { symbols } }, symbols };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { frame: { type: 'response', id, status: error.status, body: error.body } };
  }
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
