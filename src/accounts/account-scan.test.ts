import { EventEmitter } from 'node:events';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { Clock } from '../clock/clock.js';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import { TaskLoop } from '../platform/scheduler/task-loop.js';
import { TerminalFailure } from '../protocol/failure.js';
import { ACCOUNT_CHANGED } from './account-events.js';
import { AccountScan, SCAN_SCHEDULE } from './account-scan.js';
import { LifecycleService } from './lifecycle.service.js';

let stopping: AbortController;
beforeEach(() => {
  vi.useFakeTimers();
  stopping = new AbortController();
});
afterEach(() => {
  stopping.abort();
  vi.useRealTimers();
});

const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);
const log = { info() {}, warn() {}, error() {} };

/** What a scan listens to and reads, with a loop that is woken as the scheduler's is. */
function surroundings(rows = []) {
  const bus = new EventEmitter();
  const reads = [];
  return {
    reads,
    emit: (name: string, payload?: unknown) => [name, 'wake'].forEach((each) => bus.emit(each, payload)),
    events: { on: ({ name }, hear) => bus.on(name, hear), onPossibleLoss: (hear) => bus.on('loss', hear) },
    terminals: { listen: (hear) => bus.on('host', hear) },
    accounts: {
      find: async (id) => rows.find((row) => row.id === id),
      summaries: async (only) => {
        reads.push({ only, atMs: Clock.monotonicMs() });
        return rows.filter(({ id }) => only?.includes(id) ?? true);
      },
    },
    repeat(run) {
      const task = { name: 'Scanning', everyMs: 1000, ...SCAN_SCHEDULE, run, mayRun: () => true, onEnded() {} };
      const loop = new TaskLoop(task, log);
      bus.on('wake', () => loop.wake());
      void loop.runUntil(stopping.signal);
    },
  };
}

async function scanning(visit = async () => false) {
  const world = surroundings();
  const scan = new AccountScan(world.accounts, world.events, world.terminals);
  world.repeat(() => scan.run(visit));
  await pass(1000);
  const asked = () => world.reads.slice(1).map(({ only }) => only ?? 'all');
  return { ...world, asked };
}

const stateOf = (account: string) => ({ method: 'state', params: { account } });

describe('a scan of the accounts', () => {
  it('reads only those whose row or terminal has changed, and only once', async () => {
    const { emit, asked } = await scanning();
    emit(ACCOUNT_CHANGED.name, 'a');
    emit('host', stateOf('b'));
    await pass(10_000);
    expect(asked()).toEqual([['a', 'b']]);
  });

  it.each([
    ['a link comes or goes', (emit) => emit('host', { method: 'link' })],
    ['events may have been lost', (emit) => emit('loss')],
    ['thousands have changed', (emit) => Array.from({ length: 2001 }, (_, n) => emit('host', stateOf(`${n}`)))],
  ])('reads all at once when %s', async (_, happen) => {
    const { emit, asked } = await scanning();
    happen(emit);
    await pass(1);
    expect(asked()).toEqual(['all']);
  });

  it('loses no change to a run that fails', async () => {
    const visit = vi.fn(async () => false);
    const { emit, asked } = await scanning(visit);
    visit.mockRejectedValueOnce(new Error('MySQL is away'));
    emit('host', stateOf('a'));
    await pass(1100);
    expect(asked()).toEqual([['a'], 'all']);
  });

  it.each([700, 7000, 28_000, 200_000])('reads all every 30 s, with a change every %i ms', async (everyMs) => {
    const { emit, reads } = await scanning();
    setInterval(() => emit('host', stateOf('a')), everyMs);
    await pass(120_000);
    const times = reads.filter(({ only }) => !only).map(({ atMs }) => atMs);
    expect(times).toHaveLength(5);
    expect(Math.max(...times.slice(1).map((atMs, index) => atMs - times[index]))).toBeLessThanOrEqual(30_000);
  });
});

describe('a host that returns with 100 accounts', () => {
  /** `answer` is the host's work on a start. */
  function returning(answer: (id: string) => Promise<unknown>) {
    const settings = { balance: 1000, margin_mode: 'hedging', leverage: 100 };
    const row = { hostId: 'h', desired: 'running', generation: 1, leaseUntil: null, driver: 'paper', settings };
    const world = surroundings(Array.from({ length: 100 }, (_, n) => ({ ...row, id: String(n) })));
    const states = new Map();
    const session = { stateOf: (id) => states.get(id) };
    const start = (id) => answer(id).then(() => states.set(id, { generation: 1, status: 'connected' }));
    const of = (id) => ({ state: states.get(id), call: () => start(id) });
    const terminals = { ...world.terminals, link: () => ({ session }), of };
    const tasks = new KeyedTasks({ roles: ['worker'] }, log);
    const lifecycle = new LifecycleService(world.events, world.accounts, {}, {}, terminals, {}, tasks, {}, log);
    world.repeat(() => lifecycle.syncAll());
    return states;
  }

  it('is told of 32 at a time', async () => {
    const states = returning(() => Clock.sleep(100));
    await pass(150);
    expect(states.size).toBe(32);
    await pass(300);
    expect(states.size).toBe(100);
  });

  it('has the others started though the first 40 hang', async () => {
    const states = returning((id) => Clock.sleep(Number(id) < 40 ? 20_000 : 1));
    await pass(1100);
    expect(states.size).toBe(60);
  });

  it('is told again within a second of a start that failed', async () => {
    const answer = vi.fn(async () => undefined).mockRejectedValueOnce(new TerminalFailure('engine_busy', 'Busy.'));
    const states = returning(answer);
    await pass(500);
    expect(states.size).toBe(99);
    await pass(600);
    expect(states.size).toBe(100);
  });
});
