import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Events, type Topic } from '../platform/events.js';
import { Log } from '../platform/log.js';
import type { Pairing } from '../protocol/pairing.js';
import { HostLink } from './host-link.js';
import type { HostSession, SessionListener } from './host-session.js';
import { RemoteTerminal } from './remote-terminal.js';

interface HostAddress {
  id: string;
  /** An open link is given up when this changes. */
  revision: string;
  /** Called for each attempt to connect, so that the secret is opened only then. */
  pairing: () => Pairing;
}

/** A link of this process to a host has opened or closed, or a host has reported a new state of a terminal. */
export const TERMINAL_STATUS_CHANGED: Topic<null> = { name: 'terminal_status_changed' };

/** This process's links to the hosts. Every gateway process has its own to each. */
@Injectable()
export class Terminals implements OnApplicationShutdown {
  private readonly links = new Map<string, { link: HostLink; address: HostAddress }>();
  private readonly listeners: SessionListener[] = [];

  constructor(
    events: Events,
    @Inject(Log) private readonly log: Log,
  ) {
    this.listeners.push(({ method }) => {
      if (method === 'link' || method === 'state') events.publishHere(TERMINAL_STATUS_CHANGED, null);
    });
  }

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

  /** Like `of`, without the account's row: its host is the reachable one that has obeyed its latest start or stop. */
  find(account: string): RemoteTerminal {
    const generationAt = (session: HostSession) => session.stateOf(account)?.generation ?? -1;
    const knowing = this.sessions.filter((session) => session.stateOf(account));
    return new RemoteTerminal(account, knowing.sort((a, b) => generationAt(b) - generationAt(a))[0]);
  }

  /** Hears all that the hosts push. */
  listen(listener: SessionListener): void {
    this.listeners.push(listener);
  }

  /** Hears that an account's state has changed, or that the link to its host has come or gone. */
  onChange(listener: (account: string) => void): void {
    this.listen((event, session) => {
      if (event.method === 'state') listener(event.params.account);
      if (event.method === 'link') for (const { account } of session.accountStates) listener(account);
    });
  }

  /** Links to exactly these hosts from now on. */
  linkTo(hosts: readonly HostAddress[]): void {
    for (const [id, linked] of this.links) {
      const address = hosts.find((host) => host.id === id && host.revision === linked.address.revision);
      if (address) linked.address = address;
      else this.unlink(id);
    }
    const announce: SessionListener = (event, session) => this.listeners.forEach((hear) => hear(event, session));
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
