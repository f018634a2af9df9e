import { Injectable } from '@nestjs/common';
import { WorkspacesService } from '../access/workspaces.service.js';
import { AccountRepository } from '../accounts/account-repository.js';
import { HostsService } from '../accounts/hosts.service.js';
import { Clock } from '../clock/clock.js';
import { HooksService } from '../hooks/setup/hooks.service.js';
import { RequestReports } from '../orders/requests/request-reports.js';
import { VERSION } from '../platform/version.js';
import { sum } from '../trading/grid.js';
import type { Figures } from './admin.dto.js';

const HOUR_MS = 3_600_000;

@Injectable()
export class FiguresService {
  constructor(
    private readonly accounts: AccountRepository,
    private readonly hooks: HooksService,
    private readonly requests: RequestReports,
    private readonly workspaces: WorkspacesService,
    private readonly hosts: HostsService,
  ) {}

  async read(): Promise<Figures> {
    const hosts = await this.hosts.list();
    const onHosts = (kind: 'mt5' | 'paper' | 'connected') => sum(hosts.map(({ accounts }) => accounts[kind]));

    return {
      version: VERSION,
      ...(await this.workspaces.counts()),
      hooks: await this.hooks.count(),
      hosts: { all: hosts.length, reachable: hosts.filter(({ reachable }) => reachable).length },
      accounts: {
        mt5: onHosts('mt5'),
        paper: onHosts('paper'),
        connected: onHosts('connected'),
        kill_switch_engaged: await this.accounts.countWithKillSwitchEngaged(),
      },
      requests_last_hour: await this.requests.countByStateSince(new Date(Clock.nowMs() - HOUR_MS)),
      unresolved_requests: sum((await this.requests.backlog()).map(({ count }) => count)),
    };
  }
}
