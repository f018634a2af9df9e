import { Injectable } from '@nestjs/common';
import { AccountLookup } from '../accounts/account-lookup.js';
import { AccountRepository } from '../accounts/account-repository.js';
import type { Account } from '../accounts/account.entity.js';
import type { Call } from '../platform/api/endpoint.js';
import { ApiError, invalidField } from '../platform/errors.js';
import { groupBy } from '../trading/group-by.js';
import { MONEY_KINDS } from './money-kind.js';
import { RecordStore } from './record-store.js';
import { MAX_ACCOUNTS_READ, type AccountsNamed, type Coverage, type Gap } from './record.dto.js';
import type { AccountRecord } from './record.entities.js';
import { RecordKeeper, type Standing } from './recording/record-keeper.js';

export interface RecordedAccount {
  account: Account;
  record: AccountRecord;
}

export const idsOf = (recorded: readonly RecordedAccount[]) => recorded.map(({ account }) => account.id);

/** Finds the accounts that a question is about, and brings their records up to date before it is answered. */
@Injectable()
export class RecordedAccounts {
  constructor(
    private readonly lookup: AccountLookup,
    private readonly accounts: AccountRepository,
    private readonly keeper: RecordKeeper,
    private readonly store: RecordStore,
  ) {}

  async named({ caller, subject: workspaces, input }: Call<string[], AccountsNamed>): Promise<Account[]> {
    if (input.account && input.accounts) throw invalidField('accounts', 'cannot be given together with account');
    const grants = await this.lookup.grantsFor(caller, workspaces, input.account);
    const found = input.accounts
      ? await this.lookup.requireAll(input.accounts, { ...caller, grants })
      : await this.accounts.grantedBy(grants, { take: MAX_ACCOUNTS_READ + 1 });
    if (found.length > MAX_ACCOUNTS_READ)
      throw new ApiError('range_too_large', `At most ${MAX_ACCOUNTS_READ} accounts are read at once. Name some.`);
    return [...new Map(found.map((account) => [account.id, account])).values()];
  }

  /** An account whose terminal has never been read has only a gap. */
  async upToDate(accounts: readonly Account[]): Promise<{ recorded: RecordedAccount[]; gaps: Gap[] }> {
    const standings = await Promise.all(accounts.map(({ id }) => this.keeper.catchUp(id)));
    const records = new Map(
      (await this.store.records(accounts.map(({ id }) => id))).map((each) => [each.accountId, each]),
    );
    return {
      recorded: accounts.flatMap((account) => {
        const record = records.get(account.id);
        return record ? { account, record } : [];
      }),
      gaps: accounts.flatMap((account, index) => gapOf(account, records.get(account.id), standings[index]) ?? []),
    };
  }
}

/** The accounts whose money may be added together. Real money comes first, and then the larger group. */
export function byMoney(recorded: readonly RecordedAccount[]): RecordedAccount[][] {
  const groups = groupBy(recorded, ({ record }) => `${record.money} ${record.currency} ${record.currencyDigits}`);
  const rank = ([first]: RecordedAccount[]) => MONEY_KINDS.findIndex((kind) => kind === first?.record.money);
  return [...groups.values()].sort((a, b) => rank(a) - rank(b) || b.length - a.length);
}

/** `group` is one of those that `byMoney` gives. */
export function coverageOf(group: readonly RecordedAccount[]): Coverage {
  const { currency = null, money = null } = group[0]?.record ?? {};
  return { currency, money, accounts: group.map(({ account: { id, name } }) => ({ id, name })) };
}

function gapOf({ id, name }: Account, record: AccountRecord | undefined, standing?: Standing): Gap | undefined {
  const gap = (reason: Gap['reason'], message: string) => ({ account: id, reason, message });
  if (standing === 'offline')
    return gap('offline', `The terminal of "${name}" cannot be read, so its latest trades may be missing.`);
  // A terminal's history is empty for a while after a login.
  const isAwaited = record?.latestS === 0 && record.unexplained?.isFinal === false;
  if (standing === 'behind' || !record?.complete || isAwaited)
    return gap('reading_history', `The history of "${name}" is still being read. Try again in a moment.`);
  if (!record.unexplained) return undefined;
  const { balance } = record.unexplained;
  const what = balance === 0 ? 'which of its positions are open' : `${balance} ${record.currency} of its balance`;
  return gap('unexplained', `The broker's history of "${name}" does not explain ${what}.`);
}
