import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import pLimit from 'p-limit';
import { Clock } from '../clock/clock.js';
import { PacedTask } from '../clock/paced-task.js';
import { Database } from '../platform/database/database.js';
import { EVENTS_LOST, Events } from '../platform/events.js';
import { Extensions } from '../platform/extensions.js';
import { KeyedTasks } from '../platform/keyed-tasks.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import { Terminals } from '../terminal/terminals.js';
import { AccountLeases, RENEW_LEASES_MS } from './account-leases.js';
import { ConsumerCall } from './consumer-call.js';
import { ConsumesFeed, INTEREST_CHANGED, type Consume, type ConsumerOptions } from './consumer.js';
import { DealCursor } from './deal-cursor.entity.js';
import { DealInbox } from './deal-inbox.js';
import { Feed } from './feed.js';
import { InterestList } from './interest-list.js';

const RETRY_MS = 1000;
const READ_ALL_EVERY_MS = 15_000;
/** Announcements that come within this time of a read share the next one. */
const READ_REST_MS = 20;
/** With more announced at once, reading all accounts is cheaper than naming them. */
const MAX_NAMED = 500;
const RELEASE_WAIT_MS = 500;
const ROLES = ['worker', 'command'] as const;

interface RunningConsumer {
  options: ConsumerOptions;
  consume: Consume<never>;
  interests: InterestList;
  calls: Map<string, ConsumerCall>;
  /** The accounts that have been announced since its last read. Undefined stands for all. */
  announced: Set<string | undefined>;
  rereading: PacedTask;
}

/** Finds the `@ConsumesFeed` methods, and calls each about the accounts that it wants and this worker has leased. */
@Injectable()
export class FeedConsumers implements OnModuleInit, BeforeApplicationShutdown {
  private consumers: RunningConsumer[] = [];
  private leased: ReadonlySet<string> = new Set();
  private readonly leasing = pLimit(1);

  constructor(
    private readonly extensions: Extensions,
    private readonly feed: Feed,
    private readonly leases: AccountLeases,
    private readonly terminals: Terminals,
    private readonly events: Events,
    private readonly keyedTasks: KeyedTasks,
    private readonly db: Database,
  ) {}

  onModuleInit(): void {
    const found = this.extensions.all(ConsumesFeed);
    if (new Set(found.map(({ options }) => options.name)).size < found.length) {
      throw new Error('Two consumers of the feed have the same name.');
    }
    for (const { options, run, provider } of found) {
      const consumer: RunningConsumer = {
        options,
        consume: run,
        interests: new InterestList(provider),
        calls: new Map(),
        announced: new Set(),
        rereading: new PacedTask(
          () => this.readAnnounced(consumer),
          () => READ_REST_MS,
        ),
      };
      this.consumers.push(consumer);
      for (const topic of options.rereadOn ?? [])
        this.events.on(topic, ({ account }) => this.announce(account, options.name));
    }
    this.events.on(INTEREST_CHANGED, ({ consumer, account }) => this.announce(account, consumer));
    this.terminals.onChange((account) => this.announce(account));
  }

  /** Another worker then takes over without waiting for the leases to run out. */
  async beforeApplicationShutdown(): Promise<void> {
    for (const { calls, rereading } of this.consumers.splice(0)) {
      rereading.stop();
      for (const call of calls.values()) call.stop('lease_lost');
    }
    await Clock.timeout(this.lease(), { milliseconds: RELEASE_WAIT_MS }).catch(() => undefined);
  }

  /** Backs up the announcements. A consumer whose query fails goes on with the accounts that it had. */
  @Recurring({
    name: 'Choosing the accounts to follow',
    everyMs: RETRY_MS,
    idleMs: READ_ALL_EVERY_MS,
    wakeOn: [EVENTS_LOST],
    roles: ROLES,
  })
  async readAll(): Promise<'idle'> {
    const reads = await Promise.allSettled(this.consumers.map((consumer) => this.read(consumer)));
    for (const read of reads) if (read.status === 'rejected') throw read.reason;
    return 'idle';
  }

  @Recurring({ name: 'Renewing the leases on followed accounts', everyMs: RENEW_LEASES_MS, roles: ROLES })
  lease(): Promise<void> {
    return this.leasing(async () => {
      const all = this.consumers.flatMap(({ interests }) => [...interests.byAccount.keys()]);
      const wanted = new Set(all.filter((account) => this.canFollow(account)));
      // Leases only spare two workers the same work, so while they cannot be had each worker does it all.
      let leased: ReadonlySet<string> = wanted;
      try {
        leased = await this.leases.keep(wanted);
      } finally {
        const before = this.leased;
        this.leased = leased;
        const changed = [...before, ...leased].filter((account) => before.has(account) !== leased.has(account));
        for (const consumer of this.consumers) this.align(consumer, changed);
      }
    });
  }

  /** A worker that cannot reach the account's host leaves it to one that can. */
  private canFollow(account: string): boolean {
    return this.terminals.find(account).session !== undefined;
  }

  private announce(account: string | undefined, name?: string): void {
    for (const { options, announced, rereading } of this.consumers) {
      if (name !== undefined && name !== options.name) continue;
      announced.add(announced.size < MAX_NAMED ? account : undefined);
      rereading.request();
    }
  }

  private async readAnnounced(consumer: RunningConsumer): Promise<number | undefined> {
    const announced = [...consumer.announced];
    consumer.announced.clear();
    const only = announced.every((account) => account !== undefined) ? announced : undefined;
    try {
      await this.read(consumer, only);
      return undefined;
    } catch {
      // `readAll` meets the same failure, and reports it.
      for (const account of announced) consumer.announced.add(account);
      return RETRY_MS;
    }
  }

  private async read(consumer: RunningConsumer, only?: readonly string[]): Promise<void> {
    const changed = await consumer.interests.read(only);
    // An account that was named is called even if its interest is as before, since its stored work may not be.
    const accounts = only ?? changed;
    this.align(consumer, accounts);
    const isMissing = (id: string) =>
      consumer.interests.byAccount.has(id) && !this.leased.has(id) && this.canFollow(id);
    if ([...(only ?? consumer.interests.byAccount.keys())].some(isMissing)) await this.lease();
  }

  /** Starts, updates or stops the consumer's calls on these accounts. */
  private align(consumer: RunningConsumer, accounts: readonly string[]): void {
    if (!this.consumers.includes(consumer)) return;
    const { options, consume, interests, calls } = consumer;
    for (const account of accounts) {
      const [interest, call] = [interests.byAccount.get(account), calls.get(account)];
      if (!interest || !this.leased.has(account)) {
        call?.stop(interest ? 'lease_lost' : 'unwanted');
        calls.delete(account);
      } else if (call) {
        call.update(interest);
      } else {
        const { feed, keyedTasks } = this;
        const inbox = this.inboxOf(account, options);
        calls.set(account, new ConsumerCall(interest, { options, consume, feed, keyedTasks, inbox }));
      }
    }
  }

  private inboxOf(accountId: string, { dealCursor: consumer }: ConsumerOptions): DealInbox | undefined {
    return consumer ? new DealInbox(this.db.repository(DealCursor), { accountId, consumer }) : undefined;
  }
}
