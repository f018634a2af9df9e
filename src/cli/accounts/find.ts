/** Which accounts a command means. */
import type { AccountRecordView, AccountStatusView } from '../../accounts/accounts.dto.js';
import { foldName } from '../../accounts/fold-name.js';
import type { Operator } from '../runtime/operator.js';
import { printable } from '../runtime/output.js';

export const ACCOUNT_HELP = 'its id, name or login';

export function label({ name, id }: AccountRecordView): string {
  return `${name} (${id})`;
}

/** Their `status` means nothing until the operator has reached their hosts. */
export async function listAccounts(operator: Operator): Promise<AccountRecordView[]> {
  return operator.principal.grants.length === 0 ? [] : operator.call('list_accounts');
}

/** With a `workspace`, only its accounts count. */
export async function findAccount(operator: Operator, named: string, workspace?: string): Promise<AccountRecordView> {
  const wanted = foldName(named);
  const all = (await listAccounts(operator)).filter((each) => (workspace ?? each.workspace) === each.workspace);
  const byId = all.find(({ id }) => id === wanted);
  const matches = byId ? [byId] : all.filter(({ name, login }) => [foldName(name), String(login)].includes(wanted));
  const [account, other] = matches;
  if (!account) {
    const where = workspace ? ' of this workspace' : '';
    throw new Error(
      printable(`No account${where} has the id, name or login "${named}". \`fillgate accounts list\` shows them.`),
    );
  }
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
