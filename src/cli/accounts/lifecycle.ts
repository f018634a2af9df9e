/** Starting, stopping and restarting: one account, or many in turn. */
import type { AccountRecordView } from '../../accounts/accounts.dto.js';
import type { LifecycleChange } from '../../accounts/lifecycle.service.js';
import { explain } from '../runtime/explain.js';
import type { Operator } from '../runtime/operator.js';
import { print, printable, tell } from '../runtime/output.js';
import { label, listAccounts, reachAccount } from './find.js';
import { describeStatus, followStart, reportStart, type WaitFlags } from './wait.js';

export interface ChangeFlags extends WaitFlags {
  host?: string;
  all?: boolean;
}

/** Accounts by id. */
interface Roll {
  done: string[];
  skipped: string[];
  failed: { account: string; message: string } | null;
  untouched: string[];
}

export async function changeAccounts(
  operator: Operator,
  change: LifecycleChange,
  named: string | undefined,
  flags: ChangeFlags,
): Promise<void> {
  if ([named, flags.host, flags.all].filter((given) => given !== undefined).length !== 1) {
    throw new Error('Give exactly one of an account, --host and --all.');
  }
  if (named !== undefined) {
    const { id } = await reachAccount(operator, named);
    return reportStart(operator, await operator.call(`${change}_account`, { account: id }), flags);
  }
  if (change !== 'stop' && !flags.wait) throw new Error('--no-wait is for one account: a roll waits for each.');

  const roll = await rollThrough(operator, change, await accountsOn(operator, flags.host), flags.timeout);
  const { done, skipped, failed, untouched } = roll;
  const counts = `Done: ${done.length}. Skipped: ${skipped.length}.`;
  const failure = failed && ` Not reached: ${untouched.length}. It ended at ${failed.account}: ${failed.message}`;
  print(flags, roll, printable(counts + (failure ?? '')));
  if (failed) process.exitCode = 1;
}

/** Those on a host, or all, with their status now. */
export async function accountsOn(operator: Operator, host: string | undefined): Promise<AccountRecordView[]> {
  const hosts = await operator.call('list_hosts');
  const accounts = await listAccounts(operator);
  if (host === undefined) return accounts;
  const wanted = host.trim().toLowerCase();
  const name = hosts.find((each) => [each.id, each.name.toLowerCase()].includes(wanted))?.name;
  if (name === undefined) throw new Error('No host has this name. `fillgate hosts list` shows them.');
  return accounts.filter((account) => account.host === name);
}

/** It ends at the first failure, so that whatever caused that takes down one account and not all. */
async function rollThrough(
  operator: Operator,
  change: LifecycleChange,
  accounts: AccountRecordView[],
  timeoutS: number,
) {
  const roll: Roll = { done: [], skipped: [], failed: null, untouched: [] };
  for (const [index, { id }] of accounts.entries()) {
    if (roll.failed || operator.signal.aborted) {
      roll.untouched.push(id);
      continue;
    }
    try {
      // Read now, since going through all accounts can take hours: an account that was stopped meanwhile must not be restarted.
      const account = await operator.call('get_account_status', { account: id });
      const reason = reasonToSkip(change, account);
      tell(`[${index + 1}/${accounts.length}] ${label(account)}: ${reason ? `skipped, as ${reason}` : change}`);
      if (!reason) await carryOut(operator, change, account, timeoutS);
      (reason ? roll.skipped : roll.done).push(id);
    } catch (error) {
      roll.failed = { account: id, message: explain(error) };
    }
  }
  return roll;
}

function reasonToSkip(change: LifecycleChange, { desired, status }: AccountRecordView): string | undefined {
  if (change !== 'start' && desired === 'stopped') return 'it is stopped';
  if (change !== 'stop' && status === 'auth_failed') return 'another try of its password could lock it';
  return undefined;
}

async function carryOut(operator: Operator, change: LifecycleChange, account: AccountRecordView, timeoutS: number) {
  await operator.call(`${change}_account`, { account: account.id });
  if (change === 'stop') return;
  const now = await followStart(operator, account, timeoutS);
  if (now.status !== 'connected') throw new Error(describeStatus(now));
  if (now.detail) tell(`${now.name}: ${describeStatus(now)}`);
}
