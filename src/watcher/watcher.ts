import { randomUUID } from 'node:crypto';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Clock } from '../clock/clock.js';
import { ALSO_IN_COMMANDS, Background } from '../platform/background.js';
import { Database } from '../platform/database/database.js';
import { Terminals } from '../terminal/terminals.js';

const ROUND_PAUSE_MS = 1000;
const CLOCK_PAUSE_MS = 500;
const LEASE_MS = 4000;

/** Work on an account that is driven by its prices and deals rather than by a call. */
export interface Duty {
  name: string;
  /** The accounts that have such work now. Anything else with an id, such as a feed, can be followed too. */
  accounts(): Promise<string[]>;
  /** It then runs twice a second, and not when the account changes. */
  byTheClock?: true;
  /** Runs every second, and at once when the account changes. It must be safe in two workers at a time. */
  perform(account: string): Promise<void>;
}

/** Gives each account with a duty one worker to follow it. */
@Injectable()
export class Watcher implements OnApplicationBootstrap {
  private readonly holder = randomUUID();
  private readonly duties: Duty[] = [];
  private readonly accountsOf = new Map<Duty, string[]>();
  private followed = new Map<string, Duty[]>();

  constructor(
    private readonly db: Database,
    private readonly background: Background,
    terminals: Terminals,
  ) {
    terminals.onChange((account) => this.attend(account, false));
  }

  register(duty: Duty): void {
    this.duties.push(duty);
  }

  onApplicationBootstrap(): void {
    this.background.every('Watching accounts', ROUND_PAUSE_MS, () => this.round(), ALSO_IN_COMMANDS);
    const byTheClock = () => {
      for (const account of this.followed.keys()) this.attend(account, true);
      return Promise.resolve();
    };
    this.background.every('Watching the clock', CLOCK_PAUSE_MS, byTheClock, ALSO_IN_COMMANDS);
  }

  private async round(): Promise<void> {
    const wanted = new Map<string, Duty[]>();
    const failures: unknown[] = [];
    for (const duty of this.duties) {
      // A duty whose query fails goes on with the accounts that it had, and stops no other.
      await duty.accounts().then(
        (accounts) => this.accountsOf.set(duty, accounts),
        (error: unknown) => failures.push(error),
      );
      for (const account of this.accountsOf.get(duty) ?? [])
        wanted.set(account, [...(wanted.get(account) ?? []), duty]);
    }
    this.followed = wanted;
    for (const account of this.followed.keys()) this.attend(account, false);
    if (failures.length > 0) throw failures[0];
  }

  private attend(account: string, byTheClock: boolean): void {
    for (const duty of this.followed.get(account) ?? []) {
      if ((duty.byTheClock ?? false) !== byTheClock) continue;
      void this.background.run(`${duty.name} on ${account}`, () => duty.perform(account));
    }
  }
}
