import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Driver, TerminalSpec } from '../../protocol/account.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { PaperDriver } from '../paper/paper-driver.js';
import type { PaperTerminal } from '../paper/paper-terminal.js';
import type { Terminal, TerminalListener } from '../terminal.js';

/** The one place that knows which drivers there are. */
export class Drivers {
  readonly names: Driver[] = ['paper'];
  private readonly paper: PaperDriver;
  private readonly paperTerminals = new Map<string, PaperTerminal>();

  constructor({ dataDir, paperSeed, log }: { dataDir: string; paperSeed: number; log: Logger }) {
    this.paper = new PaperDriver({ dir: join(dataDir, 'paper'), seed: paperSeed, log });
  }

  open(account: string, spec: TerminalSpec, listener: TerminalListener): Terminal {
    const terminal = this.paper.open(account, spec, listener);
    this.paperTerminals.set(account, terminal);
    return terminal;
  }

  /** Whether or not it is connected: the fault that disconnected it must be clearable. */
  paperTerminal(account: string): PaperTerminal {
    const terminal = this.paperTerminals.get(account);
    if (!terminal) throw new TerminalFailure('account_not_connected', 'This host has started no such paper account.');
    return terminal;
  }

  close(): Promise<void> {
    return this.paper.close();
  }
}
