/** `npm run chaos`. Its method is in docs/chaos.md. */
import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError, Option } from 'commander';
import { check } from './checker/checker.mjs';
import { checkCopies } from './checker/copies.mjs';
import { DEFENCES, runSchedules } from './defences.mjs';
import {
  addUp,
  countsOf,
  keepEvidence,
  printCounts,
  printProcessorTime,
  printVerdicts,
  printViolations,
} from './report.mjs';
import { FAULT_KINDS } from './faults.mjs';
import { scaleOut } from './scale-out.mjs';
import { storm } from './storm.mjs';

const wholeFrom = (least) => (text) => {
  if (!/^\d{1,9}$/.test(text.trim()) || Number(text) < least)
    throw new InvalidArgumentError(`It must be a whole number, at least ${least}.`);
  return Number(text);
};
const MAX_SEEDS = 10_000;
/** A shorter part would be over before its faults had begun. */
const LEAST_PART_S = 120;

function seedsIn(range) {
  const [first, last = first, ...more] = range.split('-').map(wholeFrom(0));
  if (more.length > 0 || last < first || last - first >= MAX_SEEDS)
    throw new InvalidArgumentError(`A range goes upward, as 1-20 does, and has at most ${MAX_SEEDS} seeds.`);
  return Array.from({ length: last - first + 1 }, (_, nth) => first + nth);
}
const seeds = (text, earlier = []) => [...earlier, ...text.split(',').flatMap(seedsIn)];

const kindsWith = (text) =>
  text.split(',').flatMap((word) => {
    const kinds = FAULT_KINDS.filter((kind) => kind.toLowerCase().includes(word.trim().toLowerCase()));
    if (kinds.length === 0) throw new InvalidArgumentError(`The faults are: ${FAULT_KINDS.join('; ')}.`);
    return kinds;
  });

const options = new Command('npm run chaos --')
  .option('--seed <n,...>', 'one run for each seed, such as 1,2,3 or 1-20 (default: a random one)', seeds)
  .option('--trades <n>', 'trades, alerts and triggers to have acknowledged, in each run', wholeFrom(1), 3000)
  .option('--faults <n>', 'faults in each run', wholeFrom(0), 40)
  .option('--only <words,...>', 'only the faults with one of these in their name, such as clock,disk', kindsWith)
  .option('--seconds <n>', "end each run's traffic after this long, even if it is not through", wholeFrom(1), 900)
  .option('--total-seconds <n>', 'end all traffic this long after the start, and begin no further run', wholeFrom(1))
  .addOption(
    new Option('--without <defence>', 'show that the checker notices when a defence is taken out')
      .choices([...Object.keys(DEFENCES), 'all'])
      .conflicts(['seed', 'trades', 'faults', 'only', 'seconds', 'totalSeconds', 'scaleOut']),
  )
  .addOption(
    new Option('--scale-out', 'kill, add and restart gateways').conflicts([
      'trades',
      'faults',
      'only',
      'seconds',
      'totalSeconds',
    ]),
  )
  .parse()
  .opts();
options.seed ??= [randomInt(1_000_000)];

const passed = await (options.without ? runWithout : options.scaleOut ? runScaleOut : runStorms)(options);
console.log(passed ? 'Passed.' : 'FAILED.');
process.exitCode = passed ? 0 : 1;

/** The verdicts of a run that must keep every promise, with the evidence printed if it did not. */
function judge(run, checks = [check]) {
  const verdicts = checks.flatMap((each) => each(run.accounts));
  if (!allHeld(verdicts)) {
    printViolations(verdicts);
    keepEvidence(run, verdicts);
  }
  return verdicts;
}

function allHeld(verdicts) {
  return verdicts.every(({ violations }) => violations.length === 0);
}

/** Each seed is a part with a cluster of its own. Ctrl-C gives up the part under way, and prints the figures of the others. */
async function runStorms({ seed: allSeeds, trades, faults, only, seconds, totalSeconds = Infinity }) {
  const [counts, processorMs, verdicts, brokenOff] = [{}, {}, [], []];
  const total = { trades: 0, faults: 0, trafficS: 0, violations: 0 };
  const printFigures = () => {
    if (brokenOff.length > 0) console.log(`These seeds broke off, and are in no figure: ${brokenOff.join(', ')}`);
    if (verdicts.length === 0) return;
    printCounts({ count: counts });
    printProcessorTime(processorMs, total);
    printVerdicts(verdicts);
  };
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => {
      printFigures();
      process.exit(1);
    });
  }

  for (const seed of allSeeds) {
    const leftS = totalSeconds - performance.now() / 1000;
    if (leftS < LEAST_PART_S && verdicts.length > 0) break;
    console.log(`Seed ${seed}: ${trades} trades and ${faults} faults`);
    const onProgress = (done, elapsedS) => console.error(`  ${done} after ${Math.round(elapsedS)} s`);
    const terms = { seed, trades, faults, kinds: only && [...new Set(only)], seconds: Math.min(seconds, leftS) };
    const run = await storm({ ...terms, onProgress }).catch((error) => {
      console.log(error);
      brokenOff.push(seed);
    });
    if (!run) continue;
    const judged = judge(run, [check, checkCopies]);
    const violations = judged.flatMap((verdict) => verdict.violations).length;
    const part = { trades: run.acknowledged, faults: run.faults.length, trafficS: run.trafficS, violations };
    verdicts.push(judged);
    addUp(counts, countsOf(run));
    addUp(processorMs, run.processorMs);
    addUp(total, part);
    console.log(`  This part: ${describe(part)}\n  So far:    ${describe(total)}`);
  }
  printFigures();
  return brokenOff.length === 0 && verdicts.every(allHeld);
}

function describe({ trades, faults, trafficS, violations }) {
  return `${trades} trades and ${faults} faults in ${Math.round(trafficS)} s of traffic. Violations: ${violations}`;
}

async function runWithout({ without }) {
  const names = without === 'all' ? Object.keys(DEFENCES) : [without];
  console.log('With every defence in place');
  const alone = names.filter((name) => DEFENCES[name].runsAlone);
  const runs = [names.filter((name) => !alone.includes(name)), ...alone.map((name) => [name])];
  let intact = true;
  for (const some of runs.filter(({ length }) => length > 0))
    intact = allHeld(judge(await runSchedules(some))) && intact;

  const rows = {};
  for (const name of names) {
    console.log(`Without ${name}`);
    const run = await runSchedules([name], name);
    const verdicts = check(run.accounts);
    const broken = verdicts.filter(({ violations }) => violations.length > 0).map(({ promise }) => promise);
    const { breaks } = DEFENCES[name];
    rows[name] = { 'must break': breaks, broke: broken.join(' '), caught: broken.includes(breaks) };
    printViolations(verdicts.filter(({ promise }) => promise === breaks));
    if (!rows[name].caught) keepEvidence(run, verdicts);
  }
  console.table(rows);
  console.log(`With every defence in place, the same schedules ${intact ? 'broke nothing' : 'BROKE a promise'}.`);
  return intact && Object.values(rows).every(({ caught }) => caught);
}

async function runScaleOut({ seed: [seed] }) {
  console.log(`Seed ${seed}: scale-out`);
  const run = await scaleOut(seed);
  const verdicts = judge(run);
  const allMet = Object.values(run.findings).every(({ met }) => met);
  if (!allMet && allHeld(verdicts)) keepEvidence(run, verdicts);
  printCounts({ count: countsOf(run) });
  printVerdicts([verdicts]);
  console.table(run.findings);
  return allMet && allHeld(verdicts);
}
