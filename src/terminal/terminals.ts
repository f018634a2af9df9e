import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Log } from '../platform/log.js';
import type { Pairing } from '../protocol/pairing.js';
import { HostLink } from './host-link.js';
import type { HostSession } from './host-session.js';
import { RemoteTerminal } from './remote-terminal.js';

export interface HostAddress {
  id: string;
  /** An open link is given up when this changes. */
  revision: string;
  /** Asked at each dial. */
  pairing: () => Pairing;
}

/** This process's links to the hosts. Every gateway process has its own to each. */
@Injectable()
export class Terminals implements OnApplicationShutdown {
  private readonly links = new Map<string, { link: HostLink; address: HostAddress }>();
  private readonly listeners: ((account: string) => void)[] = [];

  constructor(@Inject(Log) private readonly log: Log) {}

  of(account: string, hostId: string): RemoteTerminal {
    return new RemoteTerminal(account, this.link(hostId)?.session);
  }

  link(hostId: string): HostLink | undefined {
    return this.links.get(hostId)?.link;
  }

  /** One for each host that can be reached. */
  get sessions(): HostSession[] {
    return [...this.links.values()].flatMap(({ link }) => link.session ?? []);
  }

  /** Hears that an account's status, positions or orders changed. */
  onChange(listener: (account: string) => void): void {
    this.listeners.push(listener);
  }

  /** Links to exactly these hosts from now on. */
  linkTo(hosts: readonly HostAddress[]): void {
    for (const [id, linked] of this.links) {
      const address = hosts.find((host) => host.id === id && host.revision === linked.address.revision);
      if (address) linked.address = address;
      else this.unlink(id);
    }
    const announce = (account: string) => this.listeners.forEach((listener) => listener(account));
    for (const address of hosts) {
      const { id } = address;
      if (this.links.has(id)) continue;
      const pairing = () => (this.links.get(id)?.address ?? address).pairing();
      this.links.set(id, { link: new HostLink(pairing, announce, this.log.child({ host: id })), address });
    }
  }

  unlink(hostId: string): void {
    this.link(hostId)?.close();
    this.links.delete(hostId);
  }

  onApplicationShutdown(): void {
    this.linkTo([]);
  }
}
