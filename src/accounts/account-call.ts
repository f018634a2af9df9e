/** What endpoints that act on one account have in common. */
import type { Call } from '../platform/api/endpoint.js';
import type { Account } from './account.entity.js';

export type AccountCall<Input = object> = Call<Account, Input>;

export const READ_ACCOUNT = { on: 'account', scope: 'read' } as const;
export const TRADE_ACCOUNT = { on: 'account', scope: 'trade' } as const;
export const MANAGE_ACCOUNT = { on: 'account', scope: 'manage' } as const;

/** How a live read of the terminal can fail. */
export const TERMINAL_ERRORS = ['account_not_connected', 'engine_busy', 'terminal_error', 'terminal_timeout'] as const;

/** For a list that spans accounts, and that shows only those which the caller's grants name. */
export const READ_ACCOUNTS = { on: 'workspaces', scope: 'read', perAccount: true } as const;
