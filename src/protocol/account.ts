/** What the gateway tells a host about an account, and what the host says back. */
import { z } from 'zod';
import type { BrokerClock } from '../trading/broker-time.js';
import type { AccountInfo } from '../trading/records.js';
import { PaperSettings } from './paper.js';

/** The host names folders after it, so nothing else may pass. */
export const AccountId = z.string().regex(/^acc_[0-9a-z]{26}$/);

export const TerminalSpec = z.discriminatedUnion('driver', [
  z.object({ driver: z.literal('paper'), login: z.string().regex(/^\d{1,20}$/), settings: PaperSettings }),
]);
export type TerminalSpec = z.infer<typeof TerminalSpec>;
export type Driver = TerminalSpec['driver'];

export const PAPER_SERVER = 'Fillgate-Paper';

export const ACCOUNT_STATUSES = [
  'starting',
  'connected',
  'disconnected',
  'unreachable',
  'stopped',
  'auth_failed',
  'server_not_found',
  'login_unknown',
  'refused',
] as const;
export type AccountStatus = (typeof ACCOUNT_STATUSES)[number];

export interface TerminalState {
  status: AccountStatus;
  /** What is wrong and what to do about it. Our own words, never the broker's. */
  detail: string | null;
  /** Null until the broker's clock has been measured. */
  clock: BrokerClock | null;
}

export interface AccountState extends TerminalState {
  account: string;
  /** That of the last start or stop that the host obeyed. */
  generation: number;
}

export interface AccountReport {
  state: AccountState;
  /** Fresh if the terminal answers, else the last one it gave; null if it never has. */
  info: AccountInfo | null;
  /** Broker seconds when `info` was read. */
  serverTimeS: number | null;
}
