import { Inject, Injectable, type BeforeApplicationShutdown, type OnApplicationBootstrap } from '@nestjs/common';
import { AuditService } from '../audit/audit.service.js';
import { Config } from '../platform/config.js';
import { Database } from '../platform/database/database.js';
import { ApiError } from '../platform/errors.js';
import { newId } from '../platform/ids.js';
import { Log } from '../platform/log.js';
import type { Actor } from '../platform/principal.js';
import { repeat, type Repeating } from '../platform/repeat.js';
import { Secrets } from '../platform/secrets.js';
import type { Driver } from '../protocol/account.js';
import type { Pairing } from '../protocol/pairing.js';
import { HostSession } from '../terminal/host-session.js';
import { Terminals } from '../terminal/terminals.js';
import { Host } from './host.entity.js';

const REFRESH_MS = 1000;
const MAX_HOSTS = 1000;

/** The hosts on record, and this process's links to them. */
@Injectable()
export class HostsService implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private known: Host[] = [];
  private refreshing?: Repeating;

  constructor(
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly secrets: Secrets,
    private readonly terminals: Terminals,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    if (this.config.roles.length === 0) return;
    await this.connect();
    this.refreshing = repeat('Reading the hosts', REFRESH_MS, this.log, () => this.refresh());
  }

  beforeApplicationShutdown(): void {
    void this.refreshing?.stop();
  }

  byId(id: string): Host | undefined {
    return this.known.find((host) => host.id === id);
  }

  /** Links to every host on record, and waits until each has been tried once. */
  async connect(): Promise<void> {
    await this.refresh();
    for (const host of this.known) await this.terminals.link(host.id)?.tried;
  }

  /** Adds a host, or gives the one of that name a new pairing. It must answer first. */
  async pair(actor: Actor, name: string, pairing: Pairing, location?: string): Promise<Host> {
    (await HostSession.open(pairing, () => undefined)).close();

    const existing = await this.db.repository(Host).findOneBy({ name });
    const id = existing?.id ?? newId('host');
    const host: Host = {
      id,
      name,
      location: location ?? existing?.location ?? null,
      url: pairing.url,
      sealedSecret: this.secrets.seal(pairing.secret, id),
      fingerprint: pairing.fingerprint,
      createdAt: existing?.createdAt ?? new Date(),
    };
    const change = { action: 'host.pair', workspace: null, subject: id, details: { name, url: pairing.url } };
    await this.audit.commit(actor, change, (manager) => manager.save(Host, host));
    return host;
  }

  /** The reachable host with the fewest accounts that has this driver. */
  async place(driver: Driver): Promise<string> {
    await this.connect();
    const loads = await this.db.query<{ id: string }>(
      'SELECT h.id FROM hosts h LEFT JOIN accounts a ON a.host_id = h.id GROUP BY h.id ORDER BY COUNT(a.id), h.id',
    );
    const host = loads.find(({ id }) => this.terminals.link(id)?.session?.hello.drivers.includes(driver));
    if (host) return host.id;
    throw new ApiError('no_host', `No terminal host that runs ${driver} accounts can be reached. Nothing was stored.`);
  }

  private async refresh(): Promise<void> {
    this.known = await this.db.repository(Host).find({ order: { id: 'ASC' }, take: MAX_HOSTS });
    this.terminals.linkTo(
      this.known.map(({ id, url, sealedSecret, fingerprint }) => ({
        id,
        revision: sealedSecret,
        pairing: () => ({ url, fingerprint, secret: this.secrets.open(sealedSecret, id) }),
      })),
    );
  }
}
