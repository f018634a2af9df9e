import type { IncomingHttpHeaders } from 'node:http';
import { SUPPORTED_PROTOCOL_VERSIONS, isJsonContentType } from '@modelcontextprotocol/server';
import { z } from 'zod';

/** Strict, so that a message with anything more in it, such as the newer era's envelope, goes to the SDK. */
const PlainToolCall = z.strictObject({
  jsonrpc: z.literal('2.0'),
  id: z.union([z.string(), z.int()]),
  method: z.literal('tools/call'),
  params: z.strictObject({
    name: z.string(),
    arguments: z.record(z.string(), z.unknown()).default({}),
    _meta: z.strictObject({ progressToken: z.union([z.string(), z.int()]).optional() }).optional(),
  }),
});

/**
 * A well-formed `tools/call` of the protocol's 2025 era, for which the SDK would do nothing but pass it on. Setting up
 * the SDK's server and transport for it would add a fifth to the time of an order.
 */
export function plainToolCallIn(
  headers: IncomingHttpHeaders,
  body: unknown,
): z.output<typeof PlainToolCall> | undefined {
  const version = headers['mcp-protocol-version'];
  const isOfThatEra = version === undefined || SUPPORTED_PROTOCOL_VERSIONS.some((known) => known === version);
  return isOfThatEra && isJsonContentType(headers['content-type']) ? PlainToolCall.safeParse(body).data : undefined;
}
