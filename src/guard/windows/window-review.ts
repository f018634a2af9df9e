import type { Account } from '../../accounts/account.entity.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { ClosedWindow } from '../closed-window.js';

/** One look at an account that has a closed window near, or orders that are off for one. */
export interface WindowReview {
  account: Account;
  terminal: RemoteTerminal;
  /** From when its earliest pulled order was taken off, until a day from now. */
  windows: readonly ClosedWindow[];
  /** Those of them that bear on a symbol. */
  windowsOn(symbol: string): Promise<ClosedWindow[]>;
}
