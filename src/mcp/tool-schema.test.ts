import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { moment } from '../market/moment.js';
import { ListLimit, choice, count, line, ticket } from '../platform/api/fields.js';
import { toolInputSchema } from './tool-schema.js';

const schemaOf = (input, defaults?) =>
  toolInputSchema({ access: 'any_credential', input, manual: { tool: { defaults } } });

describe('toolInputSchema', () => {
  it('gives a field that takes numbers or text one type, and keeps its description', () => {
    const { properties } = schemaOf(z.object({ order: ticket.describe('Which.'), from: moment('start').optional() }));
    expect(properties).toEqual({ order: { type: 'string', description: 'Which.' }, from: { type: 'string' } });
  });

  it('looks through the tidying of a value', () => {
    expect(schemaOf(z.object({ side: choice(['buy', 'sell']), limit: count(1, 9).default(5), n: z.int() }))).toEqual({
      type: 'object',
      properties: {
        side: { type: 'string', enum: ['buy', 'sell'] },
        limit: { type: 'integer', maximum: 9, default: 5 },
        n: { type: 'integer' },
      },
      required: ['side', 'n'],
      additionalProperties: false,
    });
  });

  it('keeps only the bounds that a sensible call can meet', () => {
    const input = z.object({ lots: z.number().positive().max(1e9), name: line(80), tag: line(16), n: z.int().min(5) });
    expect(schemaOf(input).properties).toEqual({
      lots: { type: 'number' },
      name: { type: 'string' },
      tag: { type: 'string', maxLength: 16 },
      n: { type: 'integer', minimum: 5 },
    });
  });

  it('says only at its root that unknown fields are refused, and bounds only a short list', () => {
    const input = z.object({ tp: z.array(z.strictObject({ r: z.number() })).max(10), on: z.array(line(200)).max(50) });
    expect(schemaOf(input).properties).toEqual({
      tp: {
        type: 'array',
        maxItems: 10,
        items: { type: 'object', properties: { r: { type: 'number' } }, required: ['r'] },
      },
      on: { type: 'array', items: { type: 'string' } },
    });
  });

  it('requires the idempotency key that REST leaves optional', () => {
    expect(schemaOf(z.object({ idempotency_key: z.string().optional() })).required).toEqual(['idempotency_key']);
  });

  it("shows a tool's own default, on that tool alone", () => {
    expect(schemaOf(ListLimit, { limit: 20 }).properties.limit.default).toBe(20);
    expect(schemaOf(ListLimit).properties.limit).not.toHaveProperty('default');
  });
});
