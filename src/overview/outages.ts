/** The ways in which an account can be out of action, and what its owner is told. Pure. */
import type { NoticeKind } from '../platform/notice.entity.js';
import { DISK_CAUSES, type AccountStatus, type Cause } from '../protocol/account.js';

export interface TerminalHealth {
  status: AccountStatus;
  causes: Cause[];
  detail: string | null;
}

export interface OutageKind {
  begun: NoticeKind;
  ended: NoticeKind;
  /** Whether the account has this kind of outage now. Undefined while that cannot be known. */
  holds(health: TerminalHealth): boolean | undefined;
  /**
   * Reported at once. The other kinds wait for TERMINAL_DOWN_MS, since a terminal often just reconnects or restarts.
   */
  urgent?: true;
  describe(health: TerminalHealth): string;
  whenEnded: string;
}

const isDiskCause = (cause: Cause) => DISK_CAUSES.includes(cause);

export const OUTAGE_KINDS: readonly OutageKind[] = [
  {
    begun: 'terminal_down',
    ended: 'terminal_back',
    holds: ({ status }) => status !== 'connected',
    describe: ({ status, detail }) =>
      `The terminal is ${status === 'starting' ? 'still starting' : 'not connected'}, so no order, exit or loss limit reaches the account. ${detail ?? ''}`,
    whenEnded: 'The terminal is connected again.',
  },
  {
    begun: 'trading_blocked',
    ended: 'trading_back',
    holds: ({ status, causes }) => (status === 'connected' ? !causes.every(isDiskCause) : undefined),
    describe: ({ detail }) => `The terminal is connected but cannot trade, so no exit gets out. ${detail ?? ''}`,
    whenEnded: 'The terminal can trade again.',
  },
  {
    begun: 'disk_trouble',
    ended: 'disk_back',
    holds: ({ status, causes }) => causes.some(isDiskCause) || (status === 'connected' ? false : undefined),
    urgent: true,
    describe: ({ detail }) => detail ?? '',
    whenEnded: "The terminal host's disk can be written again.",
  },
];
