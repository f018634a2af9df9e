/** Which accounts a command means. */
import type { AccountRecordView, AccountStatusView } from '../../accounts/accounts.dto.js';
import { foldName } from '../../accounts/fold-name.js';
import type { Operator } from '../runtime/operator.js';

export const ACCOUNT_HELP = 'its id, name or login';

export function label({ name, id }: AccountRecordView): string {
  return `${name} (${id})`;
}

/** Their `status` means nothing until the operator has reached their hosts. */
export async function listAccounts(operator: Operator): Promise<AccountRecordView[]> {
  return operator.principal.grants.length === 0 ? [] : operator.call('list_accounts');
}

export async function findAccount(operator: Operator, named: string): Promise<AccountRecordView> {
  const wanted = foldName(named);
  const all = await listAccounts(operator);
  const byId = all.find(({ id }) => id === wanted);
  const matches = byId ? [byId] : all.filter(({ name, login }) => [foldName(name), String(login)].includes(wanted));
  const [account, other] = matches;
  if (!account) throw new Error('No account has this id, name or login. `fillgate accounts list` shows them.');
  if (other) throw new Error(`Several accounts match, such as ${label(account)} and ${label(other)}. Give the id.`);
  return account;
}

/** Finds an account and links to its host, so that its terminal can be asked. */
export async function reachAccount(operator: Operator, named: string): Promise<AccountRecordView> {
  const account = await findAccount(operator, named);
  await operator.reachHosts(account.host);
  return account;
}

export function readStatus(operator: Operator, { id }: AccountRecordView): Promise<AccountStatusView> {
  return operator.call('get_account_status', { account: id });
}
