/** Runs a server as our own child: clears what a crash left, starts it, and keeps it running until told to stop. */
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import type { Logger } from 'pino';
import { Clock } from '../../clock/clock.js';
import { stopByPidFile } from './pid-file.js';
import { serverProgram, SERVERS, type ServerName } from './programs.js';
import { isPrivateFolder, makePrivateFolder, type ServerFiles, serverFiles } from './server-files.js';
import { answers, launch, logTail, type ServerProcess, untilReady } from './server-process.js';

/** Long enough for InnoDB to recover from a crash on a slow disk. */
const READY_TIMEOUT_MS = 120_000;
const STOP_PATIENCE_MS = 30_000;
const FIRST_RESTART_DELAY_MS = 100;
const MAX_RESTART_DELAY_MS = 30_000;
/** A server that ran this long starts its back-off afresh. */
const STEADY_AFTER_MS = 60_000;

export interface PrivateServer {
  url: string;
  stop(): Promise<void>;
}

/** What differs between MariaDB and Redis. */
export interface ServerKind {
  name: ServerName;
  /** What to send so that a ready server answers. */
  greeting: string;
  url(socket: string): string;
  args(dataDir: string, files: ServerFiles): string[];
  prepare?(dataDir: string, files: ServerFiles, log: Logger): Promise<void>;
}

/** Only one process at a time may call this for a data folder: it takes a running server for an orphan. */
export async function startPrivateServer(kind: ServerKind, dataDir: string, log: Logger): Promise<PrivateServer> {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const files = serverFiles(kind.name, dataDir);
  // Stopped rather than adopted: only a parent is told when a process dies.
  if (await stopPrivateServer(files)) log.warn(`Stopped a ${SERVERS[kind.name].title} that an earlier run left behind`);

  const supervisor = new Supervisor(kind, dataDir, files, log);
  try {
    makePrivateFolder(files.runFolder);
    await kind.prepare?.(dataDir, files, log);
    await supervisor.start();
  } catch (error) {
    await supervisor.stop();
    throw error;
  }
  return { url: kind.url(files.socket), stop: () => supervisor.stop() };
}

export async function runningServerUrl(kind: ServerKind, dataDir: string): Promise<string | undefined> {
  if (!existsSync(dataDir)) return undefined;
  const { runFolder, socket } = serverFiles(kind.name, dataDir);
  return isPrivateFolder(runFolder) && (await answers(socket, kind.greeting)) ? kind.url(socket) : undefined;
}

/** Works whoever started the server. Says whether it was running. */
export async function stopPrivateServer({ pidFile, runFolder }: ServerFiles): Promise<boolean> {
  const wasRunning = await stopByPidFile(pidFile, STOP_PATIENCE_MS);
  if (isPrivateFolder(runFolder)) rmSync(runFolder, { recursive: true, force: true });
  return wasRunning;
}

export function restartDelayMs(lastDelayMs: number, ranForMs: number): number {
  if (ranForMs >= STEADY_AFTER_MS) return FIRST_RESTART_DELAY_MS;
  return Math.min(Math.max(lastDelayMs * 2, FIRST_RESTART_DELAY_MS), MAX_RESTART_DELAY_MS);
}

class Supervisor {
  private readonly stopping = new AbortController();
  private readonly title: string;
  private current?: ServerProcess;
  private watching?: Promise<void>;
  private stopped?: Promise<void>;

  constructor(
    private readonly kind: ServerKind,
    private readonly dataDir: string,
    private readonly files: ServerFiles,
    private readonly log: Logger,
  ) {
    this.title = SERVERS[kind.name].title;
  }

  async start(): Promise<void> {
    await this.launchUntilReady();
    this.watching = this.restartWheneverItEnds();
  }

  stop(): Promise<void> {
    // Once only: by a second call, the pid file could be a later start's.
    this.stopped ??= (async () => {
      this.stopping.abort();
      await this.watching;
      await this.endCurrent();
      await stopPrivateServer(this.files);
    })();
    return this.stopped;
  }

  private async launchUntilReady(): Promise<void> {
    const { kind, files } = this;
    const program = serverProgram(kind.name);
    this.current = await launch(program, kind.args(this.dataDir, files), files);
    try {
      const isReady = () => answers(files.socket, kind.greeting);
      await untilReady(this.current, isReady, READY_TIMEOUT_MS, this.stopping.signal);
    } catch (error) {
      await this.endCurrent();
      const reason = error instanceof Error ? error.message : String(error);
      const tail = await logTail(files.logFile);
      throw new Error(`${this.title} did not start: ${reason}. The end of ${files.logFile}:\n${tail}`, {
        cause: error,
      });
    }
  }

  private async restartWheneverItEnds(): Promise<void> {
    const { signal } = this.stopping;
    const stopRequested = once(signal, 'abort').then(() => undefined);
    let delayMs = 0;
    for (;;) {
      const since = Clock.monotonicMs();
      const cause = await Promise.race([stopRequested, this.current?.ended]);
      if (signal.aborted) return;

      delayMs = restartDelayMs(delayMs, Clock.monotonicMs() - since);
      try {
        this.log.error(
          { cause, delayMs, log: await logTail(this.files.logFile) },
          `${this.title} ended; restarting it`,
        );
        await Clock.sleep(delayMs, { signal });
        await this.launchUntilReady();
        this.log.info(`${this.title} is back`);
      } catch (error) {
        if (!this.stopped) this.log.error({ err: error }, `${this.title} could not be restarted`);
      }
    }
  }

  private async endCurrent(): Promise<void> {
    if (!this.current) return;
    const { child, ended } = this.current;
    child.kill('SIGTERM');
    const impatience = Clock.after(STOP_PATIENCE_MS, () => child.kill('SIGKILL'));
    await ended;
    impatience.cancel();
  }
}
