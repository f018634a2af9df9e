import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { CallLine } from './call-line.js';
import { TIMINGS } from './settings.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const clear = () => undefined;

/** Answers only when told to. */
function attach(line: CallLine) {
  let settle;
  const sidecar = {
    alive: true,
    calls: [],
    call(name) {
      sidecar.calls.push(name);
      return new Promise((resolve) => (settle = resolve));
    },
    async kill() {
      sidecar.alive = false;
      settle({ failure: { kind: 'lost' } });
    },
    async answer() {
      settle({ value: true });
      await vi.advanceTimersByTimeAsync(0);
    },
  };
  line.serveWith(sidecar);
  return sidecar;
}

function busyLine() {
  const line = new CallLine(TIMINGS, clear);
  const sidecar = attach(line);
  void line.read('bulk', 'symbols', {});
  return { line, sidecar };
}

it('serves one call at a time: a send, then quick reads, bulk reads and polls', async () => {
  const { line, sidecar } = busyLine();
  for (const lane of ['poll', 'bulk', 'quick'] as const) void line.read(lane, lane, {});
  void line.send({}, clear);
  expect(sidecar.calls).toEqual(['symbols']);
  for (let turn = 0; turn < 4; turn++) await sidecar.answer();
  expect(sidecar.calls).toEqual(['symbols', 'send', 'quick', 'bulk', 'poll']);
});

it('drops a waiting send that is interrupted, or meets an obstacle when its turn comes', async () => {
  const { line, sidecar } = busyLine();
  const interrupted = line.send({}, clear);
  line.interrupt();
  const obstacle = vi.fn();
  const fenced = line.send({}, obstacle);
  obstacle.mockReturnValue('kill_switch_engaged');
  await sidecar.answer();
  expect([await interrupted, await fenced, sidecar.calls]).toEqual(['withdrawn', 'kill_switch_engaged', ['symbols']]);
});

it('kills a slow read sooner for a send, which the next sidecar gets once', async () => {
  const { line, sidecar } = busyLine();
  await vi.advanceTimersByTimeAsync(TIMINGS.tradePatienceMs + 1);
  expect(sidecar.alive).toBe(true);
  const sent = line.send({}, clear);
  await vi.advanceTimersByTimeAsync(1);
  expect(sidecar.alive).toBe(false);

  const next = attach(line);
  await next.kill();
  expect(await sent).toMatchObject({ failure: { kind: 'lost' } });
  expect([sidecar.calls, next.calls, attach(line).calls]).toEqual([['symbols'], ['send'], []]);
});

it('does not keep a send for a sidecar that comes late', async () => {
  const line = new CallLine(TIMINGS, clear);
  const sent = line.send({}, clear);
  await vi.advanceTimersByTimeAsync(TIMINGS.sendWaitMs);
  expect([await sent, attach(line).calls]).toEqual(['busy', []]);
});
