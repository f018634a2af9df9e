/**
 * The real transition table, driven by workers with stale copies of a request against a model of the host and the
 * broker. The broker's count of sends is the truth that every stage is held against.
 */
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { draftRequest } from '../../trading/complete-request.js';
import { BUY, NOW, aRequest } from './requests.fixture.js';
import { SUCCEEDED, UNRESOLVED } from './stages.js';
import { stepFor, transition, withhold } from './transition.js';

const sent = draftRequest(BUY);
const answered = (retcode) => ({ kind: 'answered', sent, position: '0', result: { retcode, order: '0' } });

const FATES = {
  filled: { executes: true, outcome: answered(10009) },
  rejected: { executes: false, outcome: answered(10006) },
  timedOutAndFilled: { executes: true, outcome: answered(10012) },
  timedOut: { executes: false, outcome: answered(10012) },
  hungAndFilled: { executes: true, outcome: { kind: 'silent', sent } },
};

class World {
  row = aRequest({ stage: 'queued', boot: null });
  /** What each worker read last. */
  copies = [this.row, this.row];
  frames = [];
  answers = [];
  boot = 0;
  journal = undefined;
  sends = 0;
  executed = false;

  constructor(readonly compares = true) {}

  advance(copy, step) {
    const changes = transition(copy, step, NOW);
    if (!changes || (this.compares && copy.stage !== this.row.stage)) return undefined;
    return (this.row = { ...this.row, ...changes });
  }

  read(worker) {
    this.copies[worker] = this.row;
  }

  handOver(worker) {
    const request = this.advance(this.copies[worker], { event: 'hand_over', facts: { boot: String(this.boot) } });
    if (request) this.frames.push(request);
  }

  expire(worker) {
    if (this.copies[worker].stage === 'queued') this.advance(this.copies[worker], withhold('expired'));
  }

  giveUp(worker) {
    this.advance(this.copies[worker], { event: 'silence' });
  }

  deliver(_worker, { executes, outcome }) {
    const request = this.frames.shift();
    if (!request) return;
    if (!this.journal && request.boot === String(this.boot)) {
      this.sends++;
      this.executed ||= executes;
      this.journal = outcome;
    }
    this.answers.push([request, this.journal ?? { kind: 'refused', reason: 'host_restarted' }]);
  }

  inquire(worker) {
    const request = this.copies[worker];
    if (request.stage !== 'sending' && request.stage !== 'unknown') return;
    this.journal ??= { kind: 'never_seen', boot: String(this.boot) };
    this.answers.push([request, this.journal]);
  }

  hear() {
    const [request, answer] = this.answers.pop() ?? [];
    if (request) this.advance(request, stepFor(request, answer));
  }

  restartHost() {
    this.boot++;
  }

  wipeJournal() {
    this.boot++;
    this.journal = undefined;
  }

  searchHistory(worker) {
    this.advance(this.copies[worker], { event: this.executed ? 'found' : 'never_found' });
  }
}

const MOVES = [
  'read',
  'read',
  'handOver',
  'expire',
  'giveUp',
  'deliver',
  'inquire',
  'hear',
  'restartHost',
  'wipeJournal',
  'searchHistory',
];
const schedules = fc.array(fc.tuple(fc.constantFrom(...MOVES), fc.nat(1), fc.constantFrom(...Object.values(FATES))), {
  maxLength: 40,
  size: 'max',
});

function isTruthful({ row: { stage }, sends, executed }: World): boolean {
  if (sends > 1) return false;
  if (stage === 'not_sent' || stage === 'queued') return sends === 0;
  if (stage === 'rejected') return sends === 1 && !executed;
  return !SUCCEEDED.includes(stage) || executed;
}

const staysTruthful = (makeWorld: () => World) =>
  fc.property(schedules, (schedule) => {
    const world = makeWorld();
    return schedule.every(([move, worker, fate]) => {
      world[move](worker, fate);
      return isTruthful(world);
    });
  });

const RUNS = { seed: 5, numRuns: 5000 };

it('sends at most once and says only what is true, in any order of events', () => {
  fc.assert(
    staysTruthful(() => new World()),
    RUNS,
  );
});

it('does not without the compare-and-set, which shows that the model can tell', () => {
  expect(
    fc.check(
      staysTruthful(() => new World(false)),
      RUNS,
    ).failed,
  ).toBe(true);
});

it('settles whatever happened, once one worker is left in peace', () => {
  const settles = fc.property(schedules, (schedule) => {
    const world = new World();
    for (const [move, worker, fate] of schedule) world[move](worker, fate);
    for (const move of ['expire', 'inquire', 'hear', 'searchHistory']) {
      world.read(0);
      world[move](0);
    }
    expect(UNRESOLVED).not.toContain(world.row.stage);
    expect(SUCCEEDED.includes(world.row.stage)).toBe(world.executed);
  });
  fc.assert(settles, { ...RUNS, numRuns: 1000 });
});
