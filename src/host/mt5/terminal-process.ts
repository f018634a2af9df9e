import { spawn, type ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import pLimit from 'p-limit';
import { Clock } from '../../clock/clock.js';
import type { AccountFolder } from './account-folder.js';
import { childEnvironment, type HostMachine } from './machine.js';
import { listPrograms, stillRuns, type RunningProgram } from './process-list.js';
import type { Mt5Timings } from './settings.js';

const END_POLL_MS = 50;
const KILL_WAIT_MS = 3000;

/** The terminal that runs from one account's folder, whoever launched it. */
export class TerminalProcess {
  /** One that we launched, until it is seen to have ended. */
  private child: ChildProcess | undefined;
  /** One that was found in the process list. */
  private adopted: RunningProgram | undefined;
  private updatingUntilMs = 0;
  /**
   * Checks run one at a time. A slow one that ended after the next launch would forget that process, and launch
   * another.
   */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly folder: AccountFolder,
    private readonly machine: HostMachine,
    private readonly timings: Mt5Timings,
  ) {}

  /** It ended without a sign of a crash, and may be about to come back as a new process. */
  get updating(): boolean {
    return Clock.monotonicMs() < this.updatingUntilMs;
  }

  runs(): Promise<boolean> {
    return this.inTurn(() => this.look());
  }

  /** Detached, so that it outlives the host. */
  launch(withLoginIni: boolean, onError: (error: Error) => void): void {
    const { folder, machine } = this;
    // A whole path can hold a space. The argument is then put in quotes, and the terminal cannot load the file.
    const args = ['/portable', ...(withLoginIni ? [`/config:${basename(folder.loginIni)}`] : [])];
    const options = { cwd: folder.copy, env: childEnvironment(process.env), detached: true, stdio: 'ignore' } as const;
    this.child = spawn(...machine.command(machine.forProgram(folder.exe), args), options).on('error', onError);
    this.child.unref();
  }

  /** Ends every program whose exe is inside the account's folder, and no other. */
  end(): Promise<void> {
    return this.inTurn(() => this.endPrograms());
  }

  /** Looks through the process list only if the process that it knew is gone. */
  private async look(): Promise<boolean> {
    const { child, adopted, machine } = this;
    if (child ? isRunning(child) : adopted && (await stillRuns(machine.platform, adopted))) return true;

    const { exe } = this.folder;
    this.adopted = (await this.programs()).find((program) => machine.isSame(program.exe, exe));
    this.child = undefined;
    // The exit code of a terminal that we did not launch is unknown, so it is assumed to be updating.
    const endedQuietly = child ? child.exitCode === 0 : adopted !== undefined;
    if (this.adopted) this.updatingUntilMs = 0;
    else if (endedQuietly) this.updatingUntilMs = Clock.monotonicMs() + this.timings.updateWaitMs;
    return this.adopted !== undefined;
  }

  private async endPrograms(): Promise<void> {
    const { child } = this;
    for (const [signal, waitMs] of [
      ['SIGTERM', this.timings.endGraceMs] as const,
      ['SIGKILL', KILL_WAIT_MS] as const,
    ]) {
      // Listed anew each time, because a process id that was ours a while ago may be another program's now.
      const programs = await this.programs();
      for (const { pid } of programs) signalProcess(pid, signal);
      // A process that was just launched may not be in the list yet.
      child?.kill(signal);
      if (await this.haveEnded(programs, waitMs)) {
        this.child = this.adopted = undefined;
        return;
      }
    }
    throw new Error('The terminal does not end.');
  }

  private async haveEnded(programs: RunningProgram[], withinMs: number): Promise<boolean> {
    const untilMs = Clock.monotonicMs() + withinMs;
    for (;;) {
      const running = await Promise.all(programs.map((program) => stillRuns(this.machine.platform, program)));
      if (!running.includes(true) && !(this.child && isRunning(this.child))) return true;
      if (Clock.monotonicMs() >= untilMs) return false;
      await Clock.sleep(END_POLL_MS);
    }
  }

  private async programs(): Promise<RunningProgram[]> {
    if (!existsSync(this.folder.path)) return [];
    const programs = await listPrograms(this.machine.platform);
    return programs.filter(({ exe }) => this.machine.isInside(this.folder.path, exe));
  }
}

function isRunning({ pid, exitCode, signalCode }: ChildProcess): boolean {
  return pid !== undefined && exitCode === null && signalCode === null;
}

function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
