import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { choice } from './fields.js';
import { isNestedDeeperThan, validate } from './validate.js';

const Order = z.strictObject({
  side: choice(['buy', 'sell']),
  volume: z.number().positive().max(100),
  deviation: z.int().min(0).optional(),
  comment: z.string().min(1).max(5).optional(),
  tags: z.array(z.string()).max(1).optional(),
});
const GOOD = { side: 'buy', volume: 1 };

function refusalOf(fields: object) {
  try {
    return validate(Order, fields);
  } catch (error) {
    return { ...error.body, problems: error.extra.problems };
  }
}

describe('validate', () => {
  it('takes null as a field left out', () => {
    expect(validate(Order, { ...GOOD, comment: null })).toStrictEqual(GOOD);
  });

  it.each([
    [{ side: undefined }, 'side is required.'],
    [{ volume: null }, 'volume is required.'],
    [{ side: 'long' }, 'side must be one of buy, sell.'],
    [{ volume: '1' }, 'volume must be a number, without quotes.'],
    [{ volume: Infinity }, 'volume must be a number.'],
    [{ volume: 0 }, 'volume must be above 0.'],
    [{ volume: 101 }, 'volume must be at most 100.'],
    [{ deviation: 1.5 }, 'deviation must be a whole number.'],
    [{ deviation: -1 }, 'deviation must be at least 0.'],
    [{ comment: '' }, 'comment must not be empty.'],
    [{ comment: 'longer' }, 'comment must have at most 5 characters.'],
    [{ tags: 'a' }, 'tags must be a list.'],
    [{ tags: ['a', 'b'] }, 'tags must have at most 1 items.'],
    [{ tags: [1] }, 'tags.0 must be a string.'],
    [{ side: 1, volume: -1 }, 'side must be one of buy, sell. volume must be above 0.'],
  ])('says what is wrong with %j', (change, message) => {
    const { problems, ...refusal } = refusalOf({ ...GOOD, ...change });
    expect(refusal).toEqual({ error: 'invalid_request', message });
    expect(problems.map((problem) => `${problem.field} ${problem.message}.`).join(' ')).toBe(message);
  });

  it.each(['lots', 'constructor', 'toString', '__proto__'])('refuses the unknown field %s, even as null', (name) => {
    expect(refusalOf({ ...GOOD, [name]: null }).message).toBe(
      `Unknown field "${name}". The fields are: side, volume, deviation, comment, tags.`,
    );
  });

  it('keeps its message short whatever it was sent', () => {
    const junk = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`${index}`.padEnd(500, 'x'), 1]));
    expect(refusalOf({ ...GOOD, ...junk }).message.length).toBeLessThan(400);
  });
});

describe('isNestedDeeperThan', () => {
  it('counts objects and lists alike', () => {
    expect(isNestedDeeperThan(2, { a: [1], b: null })).toBe(false);
    expect(isNestedDeeperThan(2, { a: [{}] })).toBe(true);
  });

  it('does not follow a value deep enough to overflow the stack', () => {
    expect(isNestedDeeperThan(16, JSON.parse('['.repeat(30_000) + ']'.repeat(30_000)))).toBe(true);
  });
});
