import { z } from 'zod';
import { IsoTime, WireTicket, choice, line, ticket, wireTicket } from '../platform/api/fields.js';
import { ACCOUNT_STATUSES, type AccountReport, type AccountStatus } from '../protocol/account.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import { toIsoUtc } from '../trading/broker-time.js';
import { ACCOUNT_MODES, MARGIN_MODES } from '../trading/vocabulary.js';
import type { Account } from './account.entity.js';
import type { Host } from './host.entity.js';

const points = z.int().min(0).max(100_000);

export const NewAccount = z.object({
  driver: choice(['paper']),
  name: line(80).optional(),
  balance: z.number().min(1).max(1e12).multipleOf(0.01, 'must be whole cents').default(10_000).describe('USD.'),
  margin_mode: choice(['hedging', 'netting']).default('hedging'),
  leverage: z.int().min(1).max(3000).default(100),
  commission_per_lot: z.number().min(0).max(10_000).optional().describe('USD, charged when a lot is opened.'),
  fifo_close: z.boolean().optional().describe("A symbol's positions must close oldest first."),
  execution: choice(['market', 'instant']).optional(),
  filling: choice(['fok', 'ioc']).optional().describe('The only filling that symbols allow. Default: both.'),
  stops_level: points.optional().describe('Points, for every symbol.'),
  freeze_level: points.optional().describe('Points, for every symbol.'),
  symbol_suffix: line(8).optional().describe('Added to every symbol, as in EURUSDm.'),
  large_tickets: z.boolean().optional().describe('Tickets start above 2^53.'),
});
export type NewAccount = z.infer<typeof NewAccount>;

export const ConnectLinkQuery = z.object({
  server: line(128).optional().describe("The broker's server, as MT5's login dialog names it."),
  login: ticket.optional().describe('The account number.'),
});
export type ConnectLinkQuery = z.infer<typeof ConnectLinkQuery>;

export const ConnectLinkView = z.object({ url: z.string().nullable(), command: z.string(), message: z.string() });

export const KillSwitchView = z
  .object({
    engaged: z.boolean(),
    since: z.int().nullable().describe('UTC seconds.'),
    deviation: z.int().nullable().describe('Points.'),
  })
  .meta({ id: 'KillSwitchView' });
export type KillSwitchView = z.infer<typeof KillSwitchView>;

export function killSwitchView({ killSince, killDeviation }: Account): KillSwitchView {
  return {
    engaged: killSince !== null,
    since: killSince && Math.floor(killSince.getTime() / 1000),
    deviation: killDeviation,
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
    host: z.string().nullable(),
    location: z.string().nullable(),
    created_at: IsoTime,
  })
  .meta({ id: 'AccountRecord' });
export type AccountRecordView = z.infer<typeof AccountRecordView>;

export function accountRecordView(
  account: Account,
  host: Host | undefined,
  terminal: RemoteTerminal,
): AccountRecordView {
  return {
    ...identityOf(account),
    ...statusOf(account, terminal),
    desired: account.desired,
    busy_until: account.leaseUntil && account.leaseUntil > new Date() ? account.leaseUntil.toISOString() : null,
    host: host?.name ?? null,
    location: host?.location ?? null,
    created_at: account.createdAt.toISOString(),
  };
}

function statusOf(
  account: Account,
  { session, state }: RemoteTerminal,
): { status: AccountStatus; detail: string | null } {
  if (state) return { status: state.status, detail: state.detail };
  if (account.desired === 'stopped') return { status: 'stopped', detail: null };
  if (session) return { status: 'starting', detail: null };
  return {
    status: 'disconnected',
    detail: 'Its terminal host cannot be reached. Check that `fillgate host` is running.',
  };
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
    balance: money,
    equity: money,
    credit: money,
    margin: money,
    margin_free: money,
    server_time: z.int().nullable().describe('Broker seconds at the last report.'),
    server_time_utc: IsoTime.nullable(),
  })
  .meta({ id: 'AccountView' });
export type AccountView = z.infer<typeof AccountView>;

export function accountView(account: Account, { state, info, serverTimeS }: AccountReport): AccountView {
  return {
    ...identityOf(account),
    status: state.status,
    detail: state.detail,
    connected: state.status === 'connected',
    trade_allowed: info?.trade_allowed ?? null,
    company: info?.company ?? null,
    currency: info?.currency ?? null,
    leverage: info?.leverage ?? null,
    margin_mode: info?.margin_mode ?? null,
    trade_mode: info?.trade_mode ?? null,
    balance: info?.balance ?? null,
    equity: info?.equity ?? null,
    credit: info?.credit ?? null,
    margin: info?.margin ?? null,
    margin_free: info?.margin_free ?? null,
    server_time: serverTimeS,
    server_time_utc: toIsoUtc((serverTimeS ?? 0) * 1000, state.clock),
  };
}

export const AccountStatusView = AccountRecordView.extend({
  live: AccountView.nullable().describe('What the host reports now; null when it cannot be reached.'),
}).meta({ id: 'AccountStatus' });
