/** What the gateway tells a host about an account, and what the host says back. */
import { z } from 'zod';
import type { BrokerClock } from '../trading/broker-time.js';
import type { AccountInfo } from '../trading/records.js';
import { PaperSettings } from './paper.js';

/** The host names folders after it, so nothing else may pass. */
export const AccountId = z.string().regex(/^acc_[0-9a-z]{26}$/);

const login = z.string().regex(/^\d{1,20}$/);
/** These are written into an ini file, where a line break would start another setting. */
const iniValue = z.string().regex(/^[^\p{Cc}]{1,128}$/u);

/** The host names a folder after it. */
export const TEMPLATE_NAME = /^\w[\w .-]{0,63}$/;

export const Mt5Settings = z.object({
  /** Which of the host's MT5 installations to copy. Without one, its default. */
  template: z.string().regex(TEMPLATE_NAME).optional(),
  /** The broker's time zone, or NEW_YORK_CLOSE. Without one, its offset is measured from ticks. */
  zone: z.string().max(64).optional(),
});
export type Mt5Settings = z.infer<typeof Mt5Settings>;

export const TerminalSpec = z.discriminatedUnion('driver', [
  z.object({ driver: z.literal('paper'), login, settings: PaperSettings }),
  z.object({ driver: z.literal('mt5'), login, server: iniValue, password: iniValue, settings: Mt5Settings }),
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

/** Waiting is unlikely to cure these. */
export const NEEDS_A_PERSON: readonly AccountStatus[] = ['auth_failed', 'server_not_found', 'login_unknown', 'refused'];

/** Why an account cannot trade. Several can hold at once, and some while its status is `connected`. */
export const CAUSES = [
  'wrong_password',
  'server_not_found',
  'algo_trading_off',
  'python_api_off',
  'investor_password',
  'broker_bars_experts',
  'broker_link_down',
  'wrong_terminal',
  'wrong_account',
  'terminal_updating',
  'terminal_crashed',
  'waiting_to_start',
  'template_missing',
  'python_missing',
  'disk_full',
  'disk_failing',
  'journal_unwritable',
] as const;
export type Cause = (typeof CAUSES)[number];

export const DISK_CAUSES: readonly Cause[] = ['disk_full', 'disk_failing'];

export interface TerminalState {
  status: AccountStatus;
  /** Left out when there is none. */
  causes?: Cause[];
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
  /** UTC milliseconds when `info` was read. A stopped terminal has no clock by which to convert `serverTimeS`. */
  readAtMs?: number;
}
