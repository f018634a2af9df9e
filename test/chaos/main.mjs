/** `npm run chaos`. Its method is in docs/chaos.md. */
import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError, Option } from 'commander';
import { check } from './checker/checker.mjs';
import { checkCopies } from './checker/copies.mjs';
import { DEFENCES, runSchedules } from './defences.mjs';
import { countsOf, keepEvidence, printCounts, printVerdicts, printViolations } from './report.mjs';
import { scaleOut } from './scale-out.mjs';
import { storm } from './storm.mjs';

const wholeFrom = (least) => (text) => {
  if (!/^\d{1,9}$/.test(text.trim()) || Number(text) < least)
    throw new InvalidArgumentError(`It must be a whole number, at least ${least}.`);
  return Number(text);
};
const seeds = (text, earlier = []) => [...earlier, ...text.split(',').map(wholeFrom(0))];

const options = new Command('npm run chaos --')
  .option('--seed <n,...>', 'one run for each seed (default: a random one)', seeds)
  .option('--trades <n>', 'trades, alerts and triggers to have acknowledged, in each run', wholeFrom(1), 3000)
  .option('--faults <n>', 'faults in each run', wholeFrom(0), 40)
  .option('--seconds <n>', "end each run's traffic after this long, even if it is not through", wholeFrom(1), 900)
  .addOption(
    new Option('--without <defence>', 'show that the checker notices when a defence is taken out')
      .choices([...Object.keys(DEFENCES), 'all'])
      .conflicts(['seed', 'trades', 'faults', 'seconds', 'scaleOut']),
  )
  .addOption(new Option('--scale-out', 'kill, add and restart gateways').conflicts(['trades', 'faults', 'seconds']))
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

async function runStorms({ seed: allSeeds, trades, faults, seconds }) {
  const [counts, verdicts] = [{}, []];
  for (const seed of allSeeds) {
    console.log(`Seed ${seed}: ${trades} trades and ${faults} faults`);
    const onProgress = (done, elapsedS) => console.error(`  ${done} after ${Math.round(elapsedS)} s`);
    const run = await storm({ seed, trades, faults, seconds, onProgress });
    if (run.trafficS >= seconds) console.log('  The time ran out: see the table for how far it got.');
    counts[`seed ${seed}`] = countsOf(run);
    verdicts.push(judge(run, [check, checkCopies]));
  }
  printCounts(counts);
  printVerdicts(verdicts);
  return verdicts.every(allHeld);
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
