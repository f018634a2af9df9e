/** Scopes, roles and budgets, as a person reads them. */
import { counted } from './for-person.js';

/** `brief` follows "It may". */
const SCOPE_WORDS: Record<string, { brief: string; allows: string } | undefined> = {
  read: { brief: 'view', allows: 'View accounts, positions and history' },
  trade: { brief: 'trade', allows: 'Trade, and use the kill switch' },
  manage: { brief: 'manage', allows: 'Manage accounts, and hooks if it may also trade' },
  register: { brief: 'join competitions', allows: 'Join competitions' },
  create: { brief: 'organise competitions', allows: 'Organise competitions' },
  'admin:read': { brief: 'view health', allows: 'View the health of all hosts, accounts and tasks' },
  'admin:audit': { brief: 'read the audit log', allows: 'Read the audit log of all workspaces' },
  'admin:terminals': { brief: 'start and stop terminals', allows: 'Start and stop terminals' },
  'admin:hosts': { brief: 'drain hosts', allows: 'Keep new accounts off a host' },
  'admin:competitions': { brief: 'oversee competitions', allows: 'Oversee all competitions' },
};

const LISTS = { and: new Intl.ListFormat('en-GB'), or: new Intl.ListFormat('en-GB', { type: 'disjunction' }) };

export function whatScopeAllows(scope: string): string {
  return SCOPE_WORDS[scope]?.allows ?? scope;
}

/** Such as "view, trade and manage". */
export function scopesInWords(scopes: readonly string[], joiner: 'and' | 'or' = 'and'): string {
  return LISTS[joiner].format(scopes.map((scope) => SCOPE_WORDS[scope]?.brief ?? scope));
}

export function roleInWords(role: string): string {
  return `${role === 'member' ? 'a' : 'an'} ${role}`;
}

interface Budget {
  max_lots_per_order?: number;
  max_entries_per_day?: number;
  approval_above_lots?: number;
  max_risk?: number;
  max_daily_loss?: number;
  currency?: string;
}

export function budgetInWords(budget: Budget | null | undefined): string[] {
  const { max_lots_per_order: most, max_entries_per_day: entries, approval_above_lots: above } = budget ?? {};
  const { max_risk: risk, max_daily_loss: loss, currency = '' } = budget ?? {};
  const money = (amount: number) => `${amount.toLocaleString('en-GB', { maximumFractionDigits: 8 })} ${currency}`;
  return [
    risk !== undefined && `at most ${money(risk)} at risk`,
    loss !== undefined && `at most ${money(loss)} lost in a day`,
    most !== undefined && `at most ${counted(most, 'lot')} an order`,
    entries !== undefined && `at most ${entries} ${entries === 1 ? 'entry' : 'entries'} a day`,
    above !== undefined && (above === 0 ? 'every entry needs approval' : `approval above ${counted(above, 'lot')}`),
  ].filter((part) => part !== false);
}
