import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { INestApplicationContext } from '@nestjs/common';
import { HostsService } from '../../accounts/hosts.service.js';
import { Clock } from '../../clock/clock.js';
import type { Log } from '../../platform/log.js';
import { repeat } from '../../platform/repeat.js';
import type { Settings } from '../../platform/settings/settings.js';
import { Pairing } from '../../protocol/pairing.js';

const MAIN = new URL('../main.js', import.meta.url);
const RESTART_PAUSE_MS = 1000;
/** The host of an `up` that was killed may still be finishing a send, and holds the folder until it has. */
const FIRST_START_WAIT_MS = 30_000;
const STOP_WAIT_MS = 15_000;

export const PAPER_HOST_NAME = 'local';
export const paperHostFolder = ({ DATA_DIR }: Settings) => join(DATA_DIR, 'paper-host');

/** The terminal host that `fillgate up` runs as its child, restarted whenever it ends. */
export class PaperHost {
  private child?: ChildProcess;
  private stopRestarting?: () => Promise<void>;

  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
  ) {}

  /** Each start has a new port, so it is paired anew after each. */
  async start(services: INestApplicationContext): Promise<void> {
    const pair = (pairing: Pairing) =>
      services
        .get(HostsService)
        .pair(
          { kind: 'system', id: 'up' },
          { name: PAPER_HOST_NAME, pairing, location: 'this machine', replace: true },
        );
    const paired = new Promise<void>((resolve) => {
      const loop = repeat('The paper host', RESTART_PAUSE_MS, this.log, () =>
        this.runOnce((pairing) => pair(pairing).then(() => resolve())),
      );
      this.stopRestarting = () => loop.stop();
    });
    await Clock.timeout(paired, {
      milliseconds: FIRST_START_WAIT_MS,
      message: 'The paper host did not start. The log above says why.',
    });
  }

  async stop(): Promise<void> {
    const stopped = this.stopRestarting?.();
    this.stopRestarting = undefined;
    this.child?.kill('SIGTERM');
    const force = Clock.after(STOP_WAIT_MS, () => this.child?.kill('SIGKILL'));
    await stopped;
    force.cancel();
  }

  private async runOnce(pair: (pairing: Pairing) => Promise<void>): Promise<void> {
    const { DATA_DIR, LOG_LEVEL, PAPER_SEED } = this.settings;
    const child = fork(MAIN, ['host', '--dir', paperHostFolder(this.settings)], {
      // It gets none of the gateway's secrets, from the environment or from a .env file.
      env: { LOG_LEVEL, PAPER_SEED: PAPER_SEED?.toString(), HOST_PORT: '0', DATA_DIR },
      cwd: '/',
      execArgv: [],
      // In a process group of its own, a Ctrl-C does not reach it before the gateway has drained.
      detached: true,
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    this.child = child;
    child.once('message', (message) => {
      pair(Pairing.parse(message)).catch((err: unknown) => {
        this.log.error({ err }, 'The paper host could not be paired');
        child.kill('SIGTERM');
      });
    });
    await once(child, 'exit');
    if (this.stopRestarting) this.log.warn('The paper host ended, and will be started again');
  }
}
