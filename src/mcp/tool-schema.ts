import { z } from 'zod';
import { IDEMPOTENCY_FIELD, type EndpointSpec } from '../platform/api/endpoint.js';
import { inputOf } from '../platform/api/endpoints.js';
import { showDefault } from '../platform/api/json-schema.js';

type JsonSchema = z.core.JSONSchema.BaseSchema;

const LARGE_COUNT = 100_000;
const WHOLE_PERCENT = 100;
const LONG_LIST = 40;
/** The most characters of a symbol, a name and a key. A note's is kept, since a model may well write more. */
const NAME_LENGTHS = [64, 80, 100, 128];

/** An endpoint's input in the part of JSON Schema that every chat app takes: all inlined, one type for each field. */
export function toolInputSchema(spec: EndpointSpec): JsonSchema & { type: 'object' } {
  const { properties = {}, required = [] } = z.toJSONSchema(inputOf(spec), { io: 'input', override: showDefault });
  for (const name of spec.manual.tool?.unlisted ?? []) Reflect.deleteProperty(properties, name);
  Object.values(properties).forEach(simplify);
  for (const name of spec.manual.tool?.brief ?? []) partsOf(properties[name]).forEach(undescribe);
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
  // They refuse an object with free keys too, so such a field takes JSON text as well.
  if (schema.propertyNames) {
    delete schema.propertyNames;
    schema.type = 'string';
  }
  // Some apps refuse this keyword too.
  delete schema.const;
  // The root says once that unknown fields are refused, and a refusal names the field.
  delete schema.additionalProperties;
  dropIdleBounds(schema);
  partsOf(schema).forEach(simplify);
}

/** Every chat pays for the list, so it leaves out the bounds that no sensible call meets. They are still checked. */
function dropIdleBounds(schema: JsonSchema): void {
  if ((schema.maximum ?? 0) >= (schema.type === 'integer' ? LARGE_COUNT : WHOLE_PERCENT)) delete schema.maximum;
  if ((schema.minimum ?? 0) <= 1) delete schema.minimum;
  if (schema.exclusiveMinimum === 0) delete schema.exclusiveMinimum;
  if (schema.minLength === 1) delete schema.minLength;
  if (schema.minItems === 1) delete schema.minItems;
  if ((schema.maxItems ?? 0) >= LONG_LIST) delete schema.maxItems;
  // A list's texts are names, and a model copies those.
  if (typeof schema.items === 'object' && 'maxLength' in schema.items) delete schema.items.maxLength;
  if (NAME_LENGTHS.includes(schema.maxLength ?? 0)) delete schema.maxLength;
  delete schema.pattern;
}

function undescribe(schema: JsonSchema | boolean): void {
  if (typeof schema !== 'boolean') delete schema.description;
  partsOf(schema).forEach(undescribe);
}

function partsOf(schema: JsonSchema | boolean | undefined): (JsonSchema | boolean)[] {
  return typeof schema === 'object' ? [...Object.values(schema.properties ?? {}), schema.items ?? []].flat() : [];
}
