/** Decides from the samples of the part `day` what keeps growing. */
import { MAX_RECENT_RECORDS } from '../../dist/host/paper/history.js';
import { DAY_MS, LAST, ROUND_TIMES_MS, ROUNDS_ON_FIRST_DAY, SETTLED, SHOWN } from './day-schedule.mjs';
import { atMost, round } from './measure.mjs';

const ROUNDS_APART = LAST - SETTLED;
/** A size is taken at its peak over so many rounds, since some rise and fall. */
const PEAK_OF_ROUNDS = 7;
/** What a size may gain in a round, by its unit. A leak of one row, key, timer or entry in each round is twice that. */
const SLACK = { count: 0.5, bytes: 20 };

const TRADE_RECORD = ['trades', 'fills', 'result_days'];
/** They grow by design. `former_names` gains a row for each removed account, and the books are the paper broker's history. */
const KEPT_FOR_GOOD = [...TRADE_RECORD, 'former_names', "host's paper books"];

const RECENT_HISTORY = 'RecordHistory.byTime, entries';
/** These fill up and are cut back over more rounds than are compared, so they are held to their bounds. */
const BOUNDS = {
  // It is rewritten once a megabyte of it is dead.
  "host's journal, bytes": 1.25 * 2 ** 20,
  // BullMQ trims each of the three queues' events to 100, in blocks of 100.
  'Redis items': 700,
  // The deals and orders of five accounts.
  [RECENT_HISTORY]: 10 * MAX_RECENT_RECORDS,
  'RecordHistory.byPosition, entries': 10 * MAX_RECENT_RECORDS,
};

/** The heap holds that history, and caches that are not full yet. */
const MAX_HEAP_KB_A_ROUND = 60;

export function judge(samples) {
  const peak = (name, last) =>
    Math.max(...samples.slice(last + 1 - PEAK_OF_ROUNDS, last + 1).map((sample) => sample[name] ?? 0));
  const gain = (name) => peak(name, LAST) - peak(name, SETTLED);
  const keepsGrowing = (name) => {
    if (name in BOUNDS) return peak(name, LAST) > BOUNDS[name];
    if (name === 'heap, kB') return gain(name) > MAX_HEAP_KB_A_ROUND * ROUNDS_APART;
    return gain(name) > SLACK[name.endsWith('bytes') ? 'bytes' : 'count'] * ROUNDS_APART;
  };

  const names = Object.keys(samples[LAST]);
  const judged = names.filter((name) => !KEPT_FOR_GOOD.includes(name.split(',')[0]));
  const growing = judged.filter(keepsGrowing);
  const varies = (name) => new Set(SHOWN.map((nth) => samples[nth][name])).size > 1;
  const printed = names.filter((name) => growing.includes(name) || (varies(name) && !isDetail(name)));
  const perTrade = (bytes) => round(bytes / gain('trades, rows'), 0);
  const recordBytes = TRADE_RECORD.reduce((total, table) => total + gain(`${table}, bytes`), 0);

  return {
    growing: growing.map((name) => `${name}: from ${peak(name, SETTLED)} to ${peak(name, LAST)}`),
    figures: {
      ...Object.fromEntries(printed.map((name) => [name, rowOf((nth) => samples[nth][name])])),
      'trade record, bytes a trade': { [labelOf(LAST)]: perTrade(recordBytes) },
      'paper books, bytes a trade': { [labelOf(LAST)]: perTrade(gain("host's paper books, bytes")) },
    },
    targets: {
      [`sizes that keep growing, of ${judged.length}`]: atMost(growing.length, 0),
      'heap gained in a round, kB': atMost(gain('heap, kB') / ROUNDS_APART, MAX_HEAP_KB_A_ROUND),
    },
  };
}

const isDetail = (name) => /^\w+, bytes$|, entries$/.test(name);
const rowOf = (valueAt) => Object.fromEntries(SHOWN.map((nth) => [labelOf(nth), valueAt(nth)]));

function labelOf(nth) {
  if (nth < ROUNDS_ON_FIRST_DAY) return `hour ${((nth + 1) * 24) / ROUNDS_ON_FIRST_DAY}`;
  return `day ${ROUND_TIMES_MS[nth] / DAY_MS}`;
}
