/** Finds a process again after its parent has crashed, without mistaking another for it. */
import { spawnSync } from 'node:child_process';
import { readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { Clock } from '../../clock/clock.js';

const POLL_MS = 20;
const KILL_WAIT_MS = 5_000;

const PidRecord = z.object({
  pid: z.int().min(2),
  /** Pids are reused, but never with the same start time. */
  started: z.string(),
  /** Where the record was written: the copy of a data folder must not claim the original's servers. */
  path: z.string(),
});
type PidRecord = z.infer<typeof PidRecord>;

export function writePidFile(path: string, pid: number): void {
  writeFileSync(path, '', { mode: 0o600 });
  writeFileSync(path, JSON.stringify({ pid, started: startOf(pid), path: realpathSync(path) }));
}

/** Asks the recorded process to stop, and kills it after `patienceMs`. Says whether there was one. */
export async function stopByPidFile(path: string, patienceMs: number): Promise<boolean> {
  const record = readPidFile(path);
  const running = record !== undefined && isRunning(record);
  if (running) {
    const ended = (await end(record, 'SIGTERM', patienceMs)) || (await end(record, 'SIGKILL', KILL_WAIT_MS));
    if (!ended) throw new Error(`Process ${record.pid}, named in ${path}, does not stop.`);
  }
  rmSync(path, { force: true });
  return running;
}

function readPidFile(path: string): PidRecord | undefined {
  try {
    const record = PidRecord.parse(JSON.parse(readFileSync(path, 'utf8')));
    return record.path === realpathSync(path) ? record : undefined;
  } catch {
    return undefined; // Missing or torn.
  }
}

async function end(record: PidRecord, signal: NodeJS.Signals, waitMs: number): Promise<boolean> {
  try {
    process.kill(record.pid, signal);
  } catch (error) {
    if (isRunning(record)) throw error;
  }
  const deadline = Clock.monotonicMs() + waitMs;
  while (isRunning(record)) {
    if (Clock.monotonicMs() > deadline) return false;
    await Clock.sleep(POLL_MS);
  }
  return true;
}

function isRunning({ pid, started }: PidRecord): boolean {
  return startOf(pid) === started;
}

/** When the process started, in any stable form. Undefined once it has ended, even if nobody has reaped it. */
function startOf(pid: number): string | undefined {
  // Slim Linux images have no ps, and macOS has no /proc.
  return process.platform === 'linux' ? startFromProc(pid) : startFromPs(pid);
}

function startFromProc(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // Fields are numbered as in proc(5). The second is a name in brackets, which may hold spaces.
    const field = (number: number) => stat.slice(stat.lastIndexOf(')') + 2).split(' ')[number - 3] ?? '';
    const [state, threads, ticksSinceBoot] = [field(3), field(20), field(22)];
    // The main thread can be a zombie while others still hold the process's files and locks.
    if (state === 'Z' && Number(threads) <= 1) return undefined;
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${ticksSinceBoot}`;
  } catch {
    return undefined;
  }
}

function startFromPs(pid: number): string | undefined {
  const { stdout } = spawnSync('/bin/ps', ['-o', 'state=', '-o', 'lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  const [state, ...time] = stdout.trim().split(/\s+/);
  return state && !state.startsWith('Z') ? time.join(' ') : undefined;
}
