/** A day of mixed traffic on the simulated clock, then nearly three years of thin traffic. It fails if anything keeps growing. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { judge } from './day-verdict.mjs';

export async function day() {
  // A process has one clock and one heap, so the simulated stack gets a process of its own.
  const run = fork(join(import.meta.dirname, 'day-run.mjs'), { execArgv: ['--expose-gc'] });
  const samples = [];
  run.on('message', (sample) => samples.push(sample));
  const [code] = await once(run, 'close');
  if (code !== 0) throw new Error('The traffic did not go through.');

  const { figures, targets, growing } = judge(samples);
  if (growing.length === 0) return { figures, targets };
  console.table(figures);
  throw new Error(`These keep growing:\n${growing.join('\n')}`);
}
