/** What API keys, connections and operator keys have in common. */
import { randomBytes } from 'node:crypto';
import { Clock } from '../clock/clock.js';
import type { Database } from '../platform/database/database.js';
import { invalidField } from '../platform/errors.js';
import { extensionPoint, type MethodOf } from '../platform/extensions.js';
import { cutToRole, type Budget, type Principal, type WorkspaceRole } from '../platform/principal.js';
import { sha256 } from '../platform/secrets.js';
import type { Toolset } from '../wording/toolsets.js';
import type { AskedGrant } from './access.dto.js';

const LAST_USE_PRECISION_MS = 60_000;

/** A call need not wait for this, nor fail with it. */
export function noteUse(
  db: Database,
  table: string,
  { id, lastUsedAt }: { id: string; lastUsedAt: Date | null },
): void {
  if (Clock.nowMs() - (lastUsedAt?.getTime() ?? 0) <= LAST_USE_PRECISION_MS) return;
  db.query(`UPDATE ${table} SET last_used_at = ? WHERE id = ?`, [Clock.now(), id]).catch(() => undefined);
}

export function newKey(prefix: string): { secret: string; hash: string; ending: string } {
  const secret = `${prefix}_${randomBytes(32).toString('hex')}`;
  return { secret, hash: sha256(secret), ending: secret.slice(-4) };
}

/** A credential's row joined with its owner's role. The JSON columns are not parsed yet. */
export interface GrantRow {
  workspace: string;
  role: WorkspaceRole;
  scopes: string;
  accounts: string | null;
  paperOnly: number | string;
  budget: string | null;
}

export function grantsFrom(rows: readonly GrantRow[]): Pick<Principal, 'grants' | 'ownScopes'> {
  const cut = rows.map((row) => ({ ...row, ...cutToRole(JSON.parse(row.scopes) as string[], row.role) }));
  return {
    ownScopes: cut.flatMap(({ ownScopes }) => ownScopes),
    grants: cut.map(({ workspace, role, scopes, accounts, paperOnly, budget }) => ({
      workspace,
      role,
      scopes,
      ...(accounts !== null && { accounts: JSON.parse(accounts) as string[] }),
      ...(Number(paperOnly) === 1 && { paperOnly: true as const }),
      ...(budget !== null && { budget: JSON.parse(budget) as Budget }),
    })),
  };
}

export function toolsetsFrom({ toolsets }: { toolsets: string | null }): Pick<Principal, 'toolsets'> {
  return toolsets === null ? {} : { toolsets: JSON.parse(toolsets) as Toolset[] };
}

/** In the order of `offered`. */
export function knownScopes(asked: readonly string[], offered: readonly string[]): string[] {
  if (asked.every((scope) => offered.includes(scope))) return offered.filter((scope) => asked.includes(scope));
  throw invalidField('scopes', `must be among ${offered.join(', ')}`);
}

/** Those of `ids` that are accounts of the workspace. */
export const FindsGrantableAccounts =
  extensionPoint<(workspace: string, ids: readonly string[]) => Promise<{ driver: string }[]>>(
    'FindsGrantableAccounts',
  );

/** Checks what a person wants to give a credential in one workspace, and returns it as it is stored. */
export async function checkedGrant(
  findAccounts: MethodOf<typeof FindsGrantableAccounts>,
  asked: AskedGrant,
  to: { workspace: string; role: WorkspaceRole; offered: readonly string[] },
) {
  const scopes = knownScopes(asked.scopes, to.offered);
  const beyond = to.role === 'member' && scopes.find((scope) => scope !== 'read');
  if (beyond) throw invalidField('scopes', `cannot include ${beyond}: the holder is only a member`);
  const accounts = asked.accounts ? [...new Set(asked.accounts)] : null;
  const found = accounts && (await findAccounts(to.workspace, accounts));
  if (found?.length !== accounts?.length) throw invalidField('accounts', 'must be ids of accounts in this workspace');
  const paperOnly = asked.paper_only ?? false;
  if (paperOnly && found?.some(({ driver }) => driver !== 'paper'))
    throw invalidField('accounts', 'names an MT5 account, which a credential for paper accounts only cannot trade');
  return { scopes, accounts, paperOnly, budget: storedBudget(asked.budget, 'budget.') };
}

/** An empty budget limits nothing, so it is stored as no budget. `prefix` is where in the call its fields lie. */
export function storedBudget({ currency, ...limits }: Budget = {}, prefix = ''): Budget | null {
  if ((limits.max_risk ?? limits.max_daily_loss) === undefined)
    return Object.values<number | undefined>(limits).some((value) => value !== undefined) ? limits : null;
  if (!currency) throw invalidField(`${prefix}currency`, 'is required for a budget in money, such as USD');
  return { ...limits, currency };
}
