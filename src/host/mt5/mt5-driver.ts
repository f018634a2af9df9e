import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { LogLine, TerminalListener } from '../terminal.js';
import { AccountFolder } from './account-folder.js';
import type { Mt5Spec } from './context.js';
import { Machine } from './machine.js';
import { Mt5Terminal } from './mt5-terminal.js';
import type { Mt5Options, Timings } from './settings.js';
import { StartGate } from './start-gate.js';
import { removeFolder } from './template.js';
import { readLog } from './terminal-log.js';
import { TerminalProcess } from './terminal-process.js';

const MAX_KEPT_PASSWORDS = 8;

interface Place {
  folder: AccountFolder;
  process: TerminalProcess;
  /** The latest that the account has had, to be kept out of its logs. */
  passwords: string[];
}

/** Also as JSON and Python would quote it. */
export function withoutPasswords(text: string, passwords: readonly string[]): string {
  const spellings = passwords.flatMap((password) => [password, JSON.stringify(password).slice(1, -1)]);
  return spellings.sort((a, b) => b.length - a.length).reduce((clean, each) => clean.replaceAll(each, '***'), text);
}

/** The real terminals of one host. */
export class Mt5Driver {
  private readonly dir: string;
  private readonly machine: Machine;
  private readonly gate: StartGate;
  private readonly places = new Map<string, Place>();

  constructor(
    dataDir: string,
    private readonly options: Mt5Options,
    private readonly timings: Timings,
  ) {
    // Terminals report their real path, without links or Windows' short names.
    this.dir = join(realpathSync.native(dataDir), 'mt5');
    this.machine = new Machine(process.platform, options.wine);
    this.gate = new StartGate(timings.startGapMs);
    // A host that was killed during a login left its password behind.
    for (const account of existsSync(this.dir) ? readdirSync(this.dir, { withFileTypes: true }) : []) {
      if (account.isDirectory()) this.folderOf(account.name).deleteLoginIni();
    }
  }

  open(account: string, spec: Mt5Spec, listener: TerminalListener): Mt5Terminal {
    const { options, timings, machine, gate } = this;
    const place = this.placeOf(account);
    place.passwords = [...new Set([spec.password, ...place.passwords])].slice(0, MAX_KEPT_PASSWORDS);
    const note = (text: string) => listener.note(withoutPasswords(text, place.passwords));
    const { folder, process } = place;
    return new Mt5Terminal({ spec, options, timings, machine, gate, folder, process, note }, listener);
  }

  /** Ends a terminal that an earlier run of the host left running. */
  async endLeftover(account: string): Promise<void> {
    if (existsSync(this.folderOf(account).path)) await this.placeOf(account).process.end();
  }

  async logs(account: string): Promise<LogLine[]> {
    const passwords = this.places.get(account)?.passwords ?? [];
    const lines = await readLog(this.folderOf(account).copy);
    return lines.map((line) => ({ ...line, text: withoutPasswords(line.text, passwords) }));
  }

  async discard(account: string): Promise<void> {
    await removeFolder(this.folderOf(account).path);
    this.places.delete(account);
  }

  private placeOf(account: string): Place {
    let place = this.places.get(account);
    if (!place) {
      const folder = this.folderOf(account);
      place = { folder, process: new TerminalProcess(folder, this.machine, this.timings), passwords: [] };
      this.places.set(account, place);
    }
    return place;
  }

  private folderOf(account: string): AccountFolder {
    return new AccountFolder(join(this.dir, account));
  }
}
