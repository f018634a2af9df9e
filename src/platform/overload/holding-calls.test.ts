import { EventEmitter } from 'node:events';
import { setImmediate as turn } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { OVERLOADED_AT, Overload } from './overload.js';
import { OverloadMiddleware } from './overload.middleware.js';

function setUp({ isOverloaded = false } = {}) {
  const server = new EventEmitter();
  const overload = new Overload();
  overload.note('openOrders', isOverloaded ? OVERLOADED_AT : 0);
  const middleware = new OverloadMiddleware(overload, server, () => true).onArrival;
  const started: string[] = [];
  return { server, started, call: (name: string) => middleware({}, {}, () => started.push(name)) };
}

describe('accepting connections first', () => {
  it('starts a call at once while nobody connects', () => {
    const { call, started } = setUp();
    call('a');
    expect(started).toEqual(['a']);
  });

  it('holds calls while each turn brings a connection, then starts them in order', async () => {
    vi.useFakeTimers({ toFake: ['performance'] });
    const { server, call, started } = setUp();
    for (const name of ['a', 'b', 'c']) {
      server.emit('connection');
      call(name);
      await turn();
    }
    expect(started).toEqual([]);
    await turn();
    expect(started).toEqual(['a', 'b', 'c']);
    vi.useRealTimers();
  });

  it.each([
    { isOverloaded: false, heldMs: 100 },
    { isOverloaded: true, heldMs: 1000 },
  ])(
    'holds a call $heldMs ms under endless connections (overload: $isOverloaded)',
    async ({ isOverloaded, heldMs }) => {
      vi.useFakeTimers({ toFake: ['performance'] });
      const { server, call, started } = setUp({ isOverloaded });
      server.emit('connection');
      call('a');
      let ms = 0;
      for (; started.length === 0 && ms < 5000; ms += 10) {
        vi.advanceTimersByTime(10);
        server.emit('connection');
        await turn();
      }
      expect(ms).toBe(heldMs);
      vi.useRealTimers();
    },
  );
});
