import { Injectable } from '@nestjs/common';
import { Gauge, Registry } from 'prom-client';
import type { Account } from '../../accounts/account.entity.js';
import { statusOf } from '../../accounts/accounts.dto.js';
import { Clock } from '../../clock/clock.js';
import { UNRESOLVED } from '../../orders/requests/stages.js';
import { Database } from '../../platform/database/database.js';
import { RedisConnections } from '../../platform/redis.js';
import { secondsSince } from '../../platform/timings.js';
import { ACCOUNT_STATUSES } from '../../protocol/account.js';
import { Terminals } from '../../terminal/terminals.js';

/** Within Prometheus's 10 s, so that a silent MySQL is reported rather than failing the scrape. */
const DATABASE_WAIT_MS = 4000;
const PAGE_SIZE = 5000;
const DELIVERY_PHASES = ['exit', 'entry', 'protect', 'modify', 'kill'];

interface Backlog {
  name: string;
  count: string;
  oldest: Date;
}

type Standing = Pick<Account, 'id' | 'hostId' | 'desired' | 'loginRefused' | 'killSince' | 'heldSince'>;

/** How things stand, read when it is asked for. No label names an account, so the series do not grow with use. */
@Injectable()
export class Gauges {
  constructor(
    private readonly db: Database,
    private readonly redis: RedisConnections,
    private readonly terminals: Terminals,
  ) {}

  /** What MySQL could not tell is left out: a zero would silence the alerts on it. */
  async read(): Promise<Registry> {
    const stored = await Clock.timeout(this.readStored(), { milliseconds: DATABASE_WAIT_MS }).catch(() => undefined);
    const registry = stored ?? new Registry();
    gauge(registry, 'fillgate_database_up', 'Whether MySQL answers this process.').set(Number(stored !== undefined));
    gauge(registry, 'fillgate_redis_up', 'Whether this process is connected to Redis.').set(Number(this.redis.isUp));
    return registry;
  }

  private async readStored(): Promise<Registry> {
    const registry = new Registry();
    await this.readRequests(registry);
    await this.readDeliveries(registry);
    await this.readHosts(registry);
    await this.readAccounts(registry);
    return registry;
  }

  private async readRequests(registry: Registry): Promise<void> {
    const found = await this.db.query<Backlog>(
      `SELECT stage AS name, COUNT(*) AS count, MIN(created_at) AS oldest
       FROM trade_requests FORCE INDEX (trade_requests_by_stage) WHERE stage IN (?) GROUP BY stage`,
      [UNRESOLVED],
    );
    const counts = gauge(registry, 'fillgate_requests_unresolved', 'Trade requests without an outcome.', 'stage');
    const ages = gauge(registry, 'fillgate_requests_oldest_seconds', 'The age of the oldest of them.', 'stage');
    setBacklog(UNRESOLVED, found, counts, ages);
  }

  private async readDeliveries(registry: Registry): Promise<void> {
    const found = await this.db.query<Backlog>(
      `SELECT phase AS name, COUNT(*) AS count, MIN(created_at) AS oldest
       FROM deliveries FORCE INDEX (deliveries_due) WHERE due_at IS NOT NULL GROUP BY phase`,
    );
    const counts = gauge(registry, 'fillgate_deliveries_unfinished', 'Deliveries of alerts still at work.', 'phase');
    const ages = gauge(registry, 'fillgate_deliveries_oldest_seconds', 'The age of the oldest of them.', 'phase');
    setBacklog(DELIVERY_PHASES, found, counts, ages);
  }

  private async readHosts(registry: Registry): Promise<void> {
    const reachable = gauge(registry, 'fillgate_host_reachable', 'Whether this process has a link to it.', 'host');
    for (const { id, name } of await this.db.query<{ id: string; name: string }>('SELECT id, name FROM hosts')) {
      reachable.labels(name).set(Number(this.terminals.link(id)?.session !== undefined));
    }
  }

  private async readAccounts(registry: Registry): Promise<void> {
    const terminals = gauge(registry, 'fillgate_terminals', 'Accounts, as this process sees them.', 'status');
    const killed = gauge(registry, 'fillgate_kill_switches_engaged', 'Accounts whose kill switch is engaged.');
    const held = gauge(registry, 'fillgate_accounts_held', 'Accounts whose entries wait for `fillgate resume`.');
    for (const status of ACCOUNT_STATUSES) terminals.labels(status).set(0);

    for (let after: string | undefined = ''; after !== undefined;) {
      const page: Standing[] = await this.db.query<Standing>(
        `SELECT id, host_id AS hostId, desired, login_refused AS loginRefused, kill_since AS killSince,
           held_since AS heldSince FROM accounts WHERE id > ? ORDER BY id LIMIT ${PAGE_SIZE}`,
        [after],
      );
      for (const account of page) {
        const { state, session } = this.terminals.of(account.id, account.hostId);
        terminals.labels(statusOf(account, state, session !== undefined).status).inc();
        if (account.killSince) killed.inc();
        if (account.heldSince) held.inc();
      }
      after = page[PAGE_SIZE - 1]?.id;
    }
  }
}

function gauge(registry: Registry, name: string, help: string, ...labelNames: string[]): Gauge {
  return new Gauge({ name, help, labelNames, registers: [registry] });
}

function setBacklog(names: readonly string[], found: Backlog[], counts: Gauge, ages: Gauge): void {
  for (const name of names) {
    const backlog = found.find((each) => each.name === name);
    counts.labels(name).set(Number(backlog?.count ?? 0));
    ages.labels(name).set(backlog ? secondsSince(backlog.oldest) : 0);
  }
}
