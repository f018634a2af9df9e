import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { BoundedCache } from '../../clock/bounded-cache.js';
import type { AccountReport, AccountState } from '../../protocol/account.js';
import type { EquityReading } from '../../protocol/feed.js';
import type { Params, Recollection } from '../../protocol/methods.js';
import type { SentRequest } from '../../protocol/send.js';
import type { FeedRecipient } from '../feed/account-sampler.js';
import { notConnected, type TerminalRun } from '../sending/terminal-run.js';
import { formatLog } from './account-log.js';
import { HostedAccount, type AccountContext } from './hosted-account.js';
import { shuttingDown, STOPPED } from './lifecycle.js';

const EQUITY_READS_AT_ONCE = 10;
const MAX_RELEASES_KEPT = 10_000;

/** The accounts that this run of the host has heard of. A read alone does not add one. */
export class Accounts {
  private readonly hosted = new Map<string, HostedAccount>();
  /** The generation is all that stays of a released account, so that a start which comes late is still ignored. */
  private readonly releasedAt = new BoundedCache<string, number>({ max: MAX_RELEASES_KEPT });
  private closed = false;

  constructor(private readonly context: AccountContext) {
    context.journal.onTroubleChange = () => {
      for (const hosted of this.hosted.values()) if (hosted.lifecycle.commanded) hosted.announce();
    };
  }

  get(account: string): HostedAccount {
    const hosted = this.hosted.get(account) ?? new HostedAccount(account, this.context, this.releasedAt.get(account));
    this.hosted.set(account, hosted);
    return hosted;
  }

  states(): AccountState[] {
    return [...this.hosted.values()].flatMap(({ lifecycle }) => (lifecycle.commanded ? [lifecycle.state] : []));
  }

  recall(): Recollection[] {
    const { journal } = this.context;
    return [...new Set([...this.hosted.keys(), ...this.releasedAt.keys(), ...journal.accountIds()])].map((account) => {
      const { generation, status } = this.stateOf(account);
      const lifted = !journal.isEngaged(account);
      return { account, epoch: journal.epoch(account), lifted, generation, running: status !== 'stopped' };
    });
  }

  sentAfter(account: string, after: string): SentRequest[] {
    return this.context.journal.sentAfter(account, after);
  }

  async start({ account, generation, spec, restart }: Params<'start'>): Promise<AccountState> {
    if (this.closed) throw shuttingDown();
    return this.get(account).lifecycle.start(generation, spec, restart);
  }

  async release(account: string, generation: number): Promise<void> {
    await this.get(account).lifecycle.release(generation);
    // All are looked at, since an earlier one may have been busy at its release, or been asked about since.
    for (const [id, hosted] of this.hosted) {
      if (!hosted.isFinished) continue;
      this.releasedAt.set(id, hosted.lifecycle.state.generation);
      this.hosted.delete(id);
    }
  }

  read<T>(account: string, work: (run: TerminalRun) => Promise<T>): Promise<T> {
    return this.hosted.get(account)?.read(work) ?? Promise.reject(notConnected());
  }

  async report(account: string): Promise<AccountReport> {
    const report = await this.hosted.get(account)?.report();
    return report ?? { state: this.stateOf(account), info: null, serverTimeS: null };
  }

  unfollowAll(recipient: FeedRecipient): void {
    for (const { sampler } of this.hosted.values()) sampler.unfollow(recipient);
  }

  /** The balance and equity of every connected account. */
  async readEquity(): Promise<EquityReading[]> {
    const connected = this.states().filter(({ status }) => status === 'connected');
    const inTurn = pLimit(EQUITY_READS_AT_ONCE);
    const read = async (account: string) => {
      // A paper account answers without any I/O, so thousands in a row would keep every order waiting.
      await nextTurn();
      const { info } = await this.report(account);
      return info ? [{ account, balance: info.balance, equity: info.equity }] : [];
    };
    return (await Promise.all(connected.map(({ account }) => inTurn(read, account)))).flat();
  }

  async logs(account: string, count: number): Promise<string[]> {
    const ofTerminal = await this.context.terminals.logs(account);
    return formatLog([...(this.hosted.get(account)?.log.lines ?? []), ...ofTerminal], count);
  }

  async close(): Promise<void> {
    this.closed = true;
    const closing = [...this.hosted].map(([account, { lifecycle }]) =>
      lifecycle.close().catch((err: unknown) => {
        this.context.log.error({ err, account }, 'Could not stop a terminal');
      }),
    );
    await Promise.all(closing);
  }

  private stateOf(account: string): AccountState {
    const known = this.hosted.get(account)?.lifecycle.state;
    return known ?? { account, generation: this.releasedAt.peek(account) ?? 0, ...STOPPED };
  }
}
