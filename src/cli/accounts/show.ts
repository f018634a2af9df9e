/** The commands that only look at accounts. */
import type { Operator } from '../runtime/operator.js';
import { facts, print, printable, table, type OutputOptions } from '../runtime/output.js';
import { reachAccount, readStatus } from './find.js';
import { accountsOn } from './lifecycle.js';
import { describeStatus } from './wait.js';

export async function showAccounts(operator: Operator, flags: OutputOptions & { host?: string }): Promise<void> {
  const accounts = await accountsOn(operator, flags.host);
  const text = table(
    accounts,
    {
      ID: ({ id }) => id,
      NAME: ({ name }) => name,
      LOGIN: ({ login }) => login,
      SERVER: ({ server }) => server,
      HOST: ({ host }) => host,
      STATUS: ({ status, causes, kill_switch }) =>
        [...new Set([status, ...causes]), ...(kill_switch.engaged ? ['kill switch'] : [])].join(', '),
    },
    'There are no accounts. Add one with `fillgate accounts add`.',
  );
  print(flags, accounts, text);
}

export async function showStatus(operator: Operator, named: string, flags: OutputOptions): Promise<void> {
  const account = await readStatus(operator, await reachAccount(operator, named));
  const { live } = account;
  const money = (amount: number | null | undefined) => (amount == null ? null : `${amount} ${live?.currency ?? ''}`);
  const text = facts({
    Account: `${account.name} (${account.id})`,
    Login: `${account.login} at ${account.server}`,
    Host: account.host,
    Status: describeStatus(account),
    Causes: account.causes.join(', '),
    'Should be': account.desired,
    'Busy until': account.busy_until,
    'Kill switch': account.kill_switch.engaged ? 'engaged' : 'off',
    Kind: [live?.trade_mode, live?.margin_mode].filter(Boolean).join(', '),
    Balance: money(live?.balance),
    Equity: money(live?.equity),
  });
  print(flags, account, text);
}

export async function showLogs(operator: Operator, named: string, flags: OutputOptions & { lines?: string }) {
  const { id } = await reachAccount(operator, named);
  const log = await operator.call('get_account_logs', { account: id, lines: flags.lines });
  print(flags, log, log.lines.map(printable).join('\n') || 'The log is empty.');
}
