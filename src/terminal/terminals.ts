import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Log } from '../platform/log.js';
import type { Pairing } from '../protocol/pairing.js';
import { HostLink } from './host-link.js';
import { RemoteTerminal } from './remote-terminal.js';

export interface HostAddress {
  id: string;
  /** Changes whenever the pairing does. */
  revision: string;
  pairing: () => Pairing;
}

/** This process's links to the hosts. Every gateway process has its own to each. */
@Injectable()
export class Terminals implements OnApplicationShutdown {
  private readonly links = new Map<string, { link: HostLink; revision: string }>();
  private readonly listeners: ((account: string) => void)[] = [];

  constructor(@Inject(Log) private readonly log: Log) {}

  of(account: string, hostId: string): RemoteTerminal {
    return new RemoteTerminal(account, this.link(hostId)?.session);
  }

  link(hostId: string): HostLink | undefined {
    return this.links.get(hostId)?.link;
  }

  get anyReachable(): boolean {
    return [...this.links.values()].some(({ link }) => link.session);
  }

  /** Hears that an account's status, positions or orders changed. */
  onChange(listener: (account: string) => void): void {
    this.listeners.push(listener);
  }

  /** Links to exactly these hosts from now on. */
  linkTo(hosts: readonly HostAddress[]): void {
    for (const [id, { link, revision }] of this.links) {
      if (hosts.some((host) => host.id === id && host.revision === revision)) continue;
      link.close();
      this.links.delete(id);
    }
    const announce = (account: string) => this.listeners.forEach((listener) => listener(account));
    for (const { id, revision, pairing } of hosts) {
      if (this.links.has(id)) continue;
      this.links.set(id, { link: new HostLink(pairing, announce, this.log.child({ host: id })), revision });
    }
  }

  onApplicationShutdown(): void {
    this.linkTo([]);
  }
}
