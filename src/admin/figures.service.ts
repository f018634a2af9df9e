import { Injectable } from '@nestjs/common';
import { HostsService } from '../accounts/hosts.service.js';
import { Clock } from '../clock/clock.js';
import { stateOf, STATES, UNRESOLVED, type Stage, type State } from '../orders/requests/stages.js';
import { Database } from '../platform/database/database.js';
import { firstIdAt } from '../platform/ids.js';
import { VERSION } from '../platform/version.js';
import { sum } from '../trading/grid.js';
import { Figures } from './admin.dto.js';

const HOUR_MS = 3_600_000;

@Injectable()
export class FiguresService {
  constructor(
    private readonly db: Database,
    private readonly hosts: HostsService,
  ) {}

  async read(): Promise<Figures> {
    const count = async (rest: string, values?: unknown[]) =>
      Number((await this.db.query<{ n: string }>(`SELECT COUNT(*) AS n FROM ${rest}`, values))[0]?.n);
    const hosts = await this.hosts.list();
    const onHosts = (kind: 'mt5' | 'paper' | 'connected') => sum(hosts.map(({ accounts }) => accounts[kind]));
    const stages = await this.db.query<{ stage: Stage; n: string }>(
      'SELECT stage, COUNT(*) AS n FROM trade_requests WHERE id >= ? GROUP BY stage',
      [firstIdAt('req', new Date(Clock.nowMs() - HOUR_MS))],
    );
    const inState = (state: State) =>
      sum(stages.filter(({ stage }) => stateOf(stage) === state).map(({ n }) => Number(n)));
    return {
      version: VERSION,
      workspaces: await count('workspaces'),
      people: await count('users'),
      hooks: await count("hooks WHERE status <> 'deleted'"),
      hosts: { all: hosts.length, reachable: hosts.filter(({ reachable }) => reachable).length },
      accounts: {
        mt5: onHosts('mt5'),
        paper: onHosts('paper'),
        connected: onHosts('connected'),
        kill_switch_engaged: await count('accounts WHERE kill_since IS NOT NULL'),
      },
      requests_last_hour: Object.fromEntries(STATES.map((state) => [state, inState(state)])),
      unresolved_requests: await count('trade_requests WHERE stage IN (?)', [UNRESOLVED]),
    };
  }
}
