import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { PulledOrders } from '../../orders/pulled/pulled-orders.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import { UNRESOLVED } from '../../orders/requests/stages.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { LaneReader } from '../lanes/lane-reader.js';
import { isOpen, type Lane } from '../lanes/ownership.js';
import { LAG_MS } from '../lanes/reconcile.js';
import { gatherLanes } from '../lanes/whole-account.js';
import { SymbolResolver } from '../symbols/symbol-resolver.js';
import type { DeliveryRun } from './delivery-run.js';

/** Reads all that an account holds, for an instruction that reaches the whole of it. */
@Injectable()
export class AccountGatherer {
  constructor(
    private readonly store: RequestStore,
    private readonly reader: LaneReader,
    private readonly resolver: SymbolResolver,
    private readonly pulled: PulledOrders,
  ) {}

  async gather({ account, job, ownership, wording }: DeliveryRun, terminal: RemoteTerminal): Promise<Lane[]> {
    // In the order in which a trade passes through them, so that one that moves on meanwhile is seen twice, not missed.
    const unresolved = await this.store.inStages(account.id, UNRESOLVED);
    const done = await this.store.recentlyDone(account.id, LAG_MS);
    const orders = await this.pulled.pendingOn(terminal);
    const { lanes, positions } = await this.reader.read(account, terminal, ownership.lanes.filter(isOpen));
    const requests = [...done, ...unresolved.filter(({ id }) => !done.some((other) => other.id === id))];
    const gathered = gatherLanes(job, { lanes, positions, orders, requests, nowMs: Clock.nowMs() });

    const name = 'symbol' in job.instruction ? job.instruction.symbol : undefined;
    if (name === undefined || gathered.length === 0) return gathered;
    const held = gathered.map(({ symbol }) => symbol);
    const meant = await this.resolver.among(terminal, name, held, wording);
    return gathered.filter(({ symbol }) => meant.includes(symbol));
  }
}
