import { z } from 'zod';
import { Clock } from '../clock/clock.js';
import { IsoTime, WireTicket, count, line, ticket, wireTicket } from '../platform/api/fields.js';
import {
  ACCOUNT_STATUSES,
  CAUSES,
  type AccountReport,
  type AccountStatus,
  type Cause,
  type TerminalState,
} from '../protocol/account.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import { toIsoUtc } from '../trading/broker-time.js';
import { ACCOUNT_MODES, MARGIN_MODES } from '../trading/vocabulary.js';
import { KILL_LOCKS, type Account } from './account.entity.js';
import type { Host } from './host.entity.js';

export const ConnectLinkQuery = z.object({
  server: line(128).optional().describe("The broker's server, as MT5's login dialog names it."),
  login: ticket.optional().describe('The account number.'),
});
export type ConnectLinkQuery = z.infer<typeof ConnectLinkQuery>;

export const ConnectLinkView = z.object({ url: z.string(), command: z.string(), message: z.string() });

export const KillSwitchView = z
  .object({
    engaged: z.boolean(),
    since: z.int().nullable().describe('UTC seconds.'),
    deviation: z.int().nullable().describe('Points.'),
    lock: z.enum(KILL_LOCKS).optional().describe('Only a person can lift a locked switch.'),
  })
  .meta({ id: 'KillSwitchView' });
export type KillSwitchView = z.infer<typeof KillSwitchView>;

export function killSwitchView({ killSince, killDeviation, killLock }: Account): KillSwitchView {
  return {
    engaged: killSince !== null,
    since: killSince && Math.floor(killSince.getTime() / 1000),
    deviation: killDeviation,
    ...(killLock && { lock: killLock }),
  };
}

const identity = {
  id: z.string(),
  workspace: z.string(),
  name: z.string(),
  driver: z.string().describe('`paper` is simulated.'),
  login: WireTicket,
  server: z.string(),
  status: z.enum(ACCOUNT_STATUSES),
  causes: z.array(z.enum(CAUSES)).describe('Each reason why it cannot trade.'),
  detail: z.string().nullable().describe('What is wrong, if anything, and what to do about it.'),
  kill_switch: KillSwitchView,
};

function identityOf(account: Account) {
  const { id, workspaceId: workspace, name, driver, login, server } = account;
  return { id, workspace, name, driver, login: wireTicket(login), server, kill_switch: killSwitchView(account) };
}

export const AccountRecordView = z
  .object({
    ...identity,
    desired: z.enum(['running', 'stopped']),
    busy_until: IsoTime.nullable().describe('Set while a start, stop or restart is under way.'),
    entries_held_since: IsoTime.nullable().describe('Set from a restore until the operator resumes. Exits pass.'),
    host: z.string().nullable(),
    location: z.string().nullable(),
    created_at: IsoTime,
  })
  .meta({ id: 'AccountRecord' });
export type AccountRecordView = z.infer<typeof AccountRecordView>;

export const StoppedView = AccountRecordView.extend({
  stays_open: z
    .array(z.looseObject({ hook: z.string(), tag: z.string().nullable(), symbol: z.string() }))
    .describe(
      "The lanes and plans that hold positions or orders, and its followers' copies. Their managed stops rest, and their exits wait, until it is started.",
    ),
}).meta({ id: 'StoppedAccount' });
export type StoppedView = z.infer<typeof StoppedView>;

export function accountRecordView(
  account: Account,
  host: Host | undefined,
  terminal: RemoteTerminal,
): AccountRecordView {
  return {
    ...identityOf(account),
    ...statusOf(account, terminal.state, terminal.session !== undefined),
    desired: account.desired,
    busy_until: account.leaseUntil && account.leaseUntil > Clock.now() ? account.leaseUntil.toISOString() : null,
    entries_held_since: account.heldSince?.toISOString() ?? null,
    host: host?.name ?? null,
    location: host?.location ?? null,
    created_at: account.createdAt.toISOString(),
  };
}

export function statusOf(
  account: Pick<Account, 'desired' | 'loginRefused'>,
  state: TerminalState | undefined,
  hostReachable: boolean,
) {
  const known = (status: AccountStatus, detail: string | null, causes: Cause[] = []) => ({ status, causes, detail });
  if (state) return known(state.status, state.detail, state.causes);
  if (account.desired === 'stopped') return known('stopped', null);
  if (account.loginRefused === 'auth_failed') {
    const detail =
      'The broker refused the log-in, and it is not tried again. Set the password: `fillgate accounts password`.';
    return known(account.loginRefused, detail, ['wrong_password']);
  }
  if (hostReachable) return known('starting', null);
  return known('disconnected', 'Its terminal host cannot be reached. Check that `fillgate host` is running.');
}

const money = z.number().nullable();

export const AccountView = z
  .object({
    ...identity,
    connected: z.boolean().describe('The terminal has a link to the trade server.'),
    trade_allowed: z.boolean().nullable(),
    company: z.string().nullable(),
    currency: z.string().nullable(),
    leverage: z.int().nullable(),
    margin_mode: z.enum(MARGIN_MODES).nullable(),
    trade_mode: z.enum(ACCOUNT_MODES).nullable(),
    fifo_close: z.boolean().nullable().describe("A symbol's positions must close oldest first."),
    balance: money,
    equity: money,
    credit: money,
    margin: money,
    margin_free: money,
    server_time: z.int().nullable().describe('Broker seconds at the last report.'),
    server_time_utc: IsoTime.nullable(),
    figures_at: IsoTime.nullable().describe('When the figures were read. They are old while it is not connected.'),
  })
  .meta({ id: 'AccountView' });
export type AccountView = z.infer<typeof AccountView>;

export function accountView(account: Account, { state, info, serverTimeS, readAtMs }: AccountReport): AccountView {
  return {
    ...identityOf(account),
    // Generation 0 is a host that has not been told about the account since it started.
    ...statusOf(account, state.generation > 0 ? state : undefined, true),
    connected: state.status === 'connected',
    trade_allowed: info?.trade_allowed ?? null,
    company: info?.company ?? null,
    currency: info?.currency ?? null,
    leverage: info?.leverage ?? null,
    margin_mode: info?.margin_mode ?? null,
    trade_mode: info?.trade_mode ?? null,
    fifo_close: info?.fifo_close ?? null,
    balance: info?.balance ?? null,
    equity: info?.equity ?? null,
    credit: info?.credit ?? null,
    margin: info?.margin ?? null,
    margin_free: info?.margin_free ?? null,
    server_time: serverTimeS,
    server_time_utc: toIsoUtc((serverTimeS ?? 0) * 1000, state.clock),
    figures_at: readAtMs === undefined ? null : new Date(readAtMs).toISOString(),
  };
}

export const AccountStatusView = AccountRecordView.extend({
  live: AccountView.nullable().describe('What the host reports now; null when it cannot be reached.'),
}).meta({ id: 'AccountStatus' });
export type AccountStatusView = z.infer<typeof AccountStatusView>;

export const LogQuery = z.object({ lines: count(1, 1000).default(100).describe('How many, from the end.') });
export type LogQuery = z.infer<typeof LogQuery>;

export const LogView = z.object({ lines: z.array(z.string()) }).meta({ id: 'TerminalLog' });
export type LogView = z.infer<typeof LogView>;
