import { z } from 'zod';
import { IDEMPOTENCY_FIELD, type EndpointSpec } from '../platform/api/endpoint.js';
import { inputOf } from '../platform/api/endpoints.js';
import { showDefault } from '../platform/api/json-schema.js';

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** An endpoint's input in the part of JSON Schema that every chat app takes: all inlined, one type for each field. */
export function toolInputSchema(spec: EndpointSpec): JsonSchema & { type: 'object' } {
  const { properties = {}, required = [] } = z.toJSONSchema(inputOf(spec), { io: 'input', override: showDefault });
  Object.values(properties).forEach(simplify);
  for (const [name, value] of Object.entries(spec.manual.tool?.defaults ?? {})) {
    Object.assign(properties[name] ?? {}, { default: value });
  }
  // A model that loses an answer calls again. Without a key, that would be a second trade.
  const key = IDEMPOTENCY_FIELD in properties ? [IDEMPOTENCY_FIELD] : [];
  return { type: 'object', properties, required: [...required, ...key], additionalProperties: false };
}

function simplify(schema: JsonSchema | boolean): void {
  if (typeof schema === 'boolean') return;
  // Null is taken for nearly every field, but some apps refuse a schema that says so.
  const [first, second] = schema.anyOf ?? [];
  if (first && second?.type === 'null') {
    delete schema.anyOf;
    Object.assign(schema, { ...first, ...schema });
  }
  // Tickets and times are taken as numbers too, but a string can say every one of them.
  if (schema.anyOf?.some((option) => option.type === 'string')) {
    delete schema.anyOf;
    schema.type = 'string';
  }
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  [...Object.values(schema.properties ?? {}), schema.items ?? []].flat().forEach(simplify);
}

/** Loose, because older clients check errors against it too. */
export const ENVELOPE_SCHEMA = {
  type: 'object' as const,
  properties: {
    status: { type: 'integer' },
    retry_after: { description: 'Seconds, or null.' },
    body: { description: 'The REST answer.' },
  },
  required: ['status', 'retry_after', 'body'],
};
