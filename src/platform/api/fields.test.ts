import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { limited } from './answer.js';
import { choice, count, line, ticket, toPage, wireTicket } from './fields.js';

describe('ticket', () => {
  it('survives the wire for every 64-bit value', () => {
    fc.assert(
      fc.property(fc.bigInt(0n, 2n ** 64n - 1n), (value) => {
        expect(ticket.parse(JSON.parse(JSON.stringify(wireTicket(`${value}`))))).toBe(`${value}`);
      }),
    );
  });

  it('is a number up to 2^53-1 and a string above', () => {
    expect(wireTicket('9007199254740991')).toBe(9007199254740991);
    expect(wireTicket('9007199254740992')).toBe('9007199254740992');
  });

  it('drops leading zeros', () => {
    expect(ticket.parse('007')).toBe('7');
  });

  it.each([2 ** 53, -1, 1.5, '', 'abc', '1e3', '0x10', '-1', '1.0', '18446744073709551616', true, [1], {}])(
    'refuses %j',
    (given) => {
      expect(ticket.safeParse(given).success).toBe(false);
    },
  );
});

describe('choice', () => {
  it('takes any letter case and stray spaces, and nothing else', () => {
    const timeframe = choice(['M1', 'MN1']);
    expect(timeframe.parse(' mn1 ')).toBe('MN1');
    expect(timeframe.safeParse('M').success).toBe(false);
    expect(timeframe.safeParse(['M1']).success).toBe(false);
  });
});

describe('line', () => {
  it('trims, and keeps any script', () => {
    expect(line(10).parse('  Счёт 💶\n')).toBe('Счёт 💶');
  });

  it.each(['', '   ', 'a\nb', 'a\0b', 'a\u001b[2J', 'half \ud83d', 'x'.repeat(11)])('refuses %j', (given) => {
    expect(line(10).safeParse(given).success).toBe(false);
  });
});

describe('count', () => {
  it('reads a query string as it reads JSON', () => {
    expect([5, '5', ' 05 '].map((given) => count(1, 10).parse(given))).toEqual([5, 5, 5]);
  });

  it.each(['', '0', '11', '1.5', '1e1', '0x5', 'five', true, ['5']])('refuses %j', (given) => {
    expect(count(1, 10).safeParse(given).success).toBe(false);
  });
});

describe('lists', () => {
  const rows = [{ id: 'c' }, { id: 'b' }, { id: 'a' }];

  it('name a next page only when there is one', () => {
    expect(toPage(rows, 2, (row) => row.id)).toEqual({ items: ['c', 'b'], next: 'b' });
    expect(toPage(rows, 3, (row) => row.id).next).toBeNull();
  });

  it('carry a note only when they were cut', () => {
    expect(limited([1, 2, 3], 3, 'last', '').notes).toEqual({});
    expect(limited([1, 2, 3], 2, 'first', '').body).toEqual([1, 2]);
    expect(limited([1, 2, 3], 2, 'last', '')).toMatchObject({
      body: [2, 3],
      notes: { truncated: { shown: 2, total: 3 } },
    });
  });
});
