import { expect, it } from 'vitest';
import { firing } from '../lanes/lanes.fixture.js';
import { firedAfter } from './firing.js';

it.each([
  ['by arrival, with nothing else to go by', {}, {}, 'second'],
  ['by sent_at', { sentAtMs: 2000 }, { sentAtMs: 1000 }, 'first'],
  ['by arrival when sent_at ties', { sentAtMs: 1000 }, { sentAtMs: 1000 }, 'second'],
  ['by arrival when only one has a sent_at', { sentAtMs: 9000 }, {}, 'second'],
  ['by milliseconds where both have them', { sentAtMs: 1002 }, { sentAtMs: 1001 }, 'first'],
  ['by arrival where one has only whole seconds', { sentAtMs: 1900 }, { sentAtMs: 1000 }, 'second'],
  ['by source_seq before sent_at', { seq: 2, sentAtMs: 1000 }, { seq: 1, sentAtMs: 2000 }, 'first'],
  ['not by the source_seq of another src', { seq: 2, src: 'a' }, { seq: 1, src: 'b' }, 'second'],
  ['not by a source_seq that started again', { seq: 90 }, { seq: 1, receivedMs: 301_000 }, 'second'],
])('orders two alerts %s', (_, first, second, later) => {
  const [a, b] = [firing(1, first), firing(2, second)];
  expect([firedAfter(a, b), firedAfter(b, a), firedAfter(a, a)]).toEqual([
    later === 'first',
    later === 'second',
    false,
  ]);
});
