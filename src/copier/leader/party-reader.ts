import { Injectable } from '@nestjs/common';
import { AccountsService } from '../../accounts/accounts.service.js';
import { BoundedCache } from '../../clock/bounded-cache.js';
import { Clock } from '../../clock/clock.js';
import { isNetting } from '../../execution/lanes/lane-reader.js';
import { Terminals } from '../../terminal/terminals.js';
import type { CopierWithFollowers } from '../copier-store.js';
import type { Parties } from './parties.js';

const MAX_ACCOUNTS = 100_000;
/** Only the first look after a follower has connected waits for it, and no longer than this. */
const FIRST_ANSWER_WAIT_MS = 200;

/** Reads the accounts of copiers. It remembers which are hedging, so that a copy need wait for no follower's terminal. */
@Injectable()
export class PartyReader {
  private readonly isHedging = new BoundedCache<string, boolean>({ max: MAX_ACCOUNTS });
  /** Those that have been asked since their terminal last changed its state. */
  private readonly asked = new BoundedCache<string, true>({ max: MAX_ACCOUNTS });

  constructor(
    private readonly accounts: AccountsService,
    private readonly terminals: Terminals,
  ) {
    terminals.onChange((account) => {
      if (this.asked.delete(account)) void this.ask(account);
    });
  }

  async read(copiers: readonly CopierWithFollowers[]): Promise<Parties> {
    const followers = [...new Set(copiers.flatMap(({ followers }) => followers.map(({ accountId }) => accountId)))];
    const answers = followers.filter((account) => !this.asked.has(account)).map((account) => this.ask(account));
    const ids = [...copiers.map(({ leaderId }) => leaderId), ...followers];
    const [found] = await Promise.all([
      Promise.all(ids.map((id) => this.accounts.find(id))),
      answers.length > 0 && Clock.timeout(Promise.all(answers), { milliseconds: FIRST_ANSWER_WAIT_MS, message: false }),
    ]);
    return {
      accounts: new Map(found.flatMap((account) => (account ? [[account.id, account]] : []))),
      hedging: new Set(followers.filter((account) => this.isHedging.get(account))),
    };
  }

  /** Never fails. A terminal that is away answers with what it last knew. */
  private async ask(account: string): Promise<void> {
    this.asked.set(account, true);
    const terminal = this.terminals.find(account);
    const report = await terminal.call('report', {}).catch(() => undefined);
    if (report?.info) this.isHedging.set(account, !isNetting(report.info) && !report.info.fifo_close);
    else if (terminal.isConnected) this.asked.delete(account);
  }
}
