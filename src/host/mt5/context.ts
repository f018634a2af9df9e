import type { TerminalSpec } from '../../protocol/account.js';
import type { AccountFolder } from './account-folder.js';
import type { HostMachine } from './machine.js';
import type { Mt5Options, Mt5Timings } from './settings.js';
import type { LaunchLimiter } from './launch-limiter.js';
import type { TerminalProcess } from './terminal-process.js';

export type Mt5Spec = Extract<TerminalSpec, { driver: 'mt5' }>;

/** What the parts that run one account's terminal share. */
export interface Mt5Context {
  spec: Mt5Spec;
  options: Mt5Options;
  timings: Mt5Timings;
  machine: HostMachine;
  launchLimiter: LaunchLimiter;
  folder: AccountFolder;
  process: TerminalProcess;
  /** Adds a line to the account's logs, with the password taken out. The driver logs in no other way. */
  note: (text: string) => void;
}
