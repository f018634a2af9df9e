import { Inject, Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import { Clock } from '../../clock/clock.js';
import { PulledOrders, type PulledReading } from '../../orders/pulled/pulled-orders.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { closesOfSamePosition, mayBeFollowed, positionsClosedBy } from '../../orders/sending/admission.js';
import { CLOSE_BACK_OFF } from '../../orders/sweeps/sweep-plan.js';
import { backOffMs } from '../../platform/back-off.js';
import { Config } from '../../platform/config.js';
import { hasElapsed } from '../../platform/elapsed.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { AccountInfo, Deal, Position, Ticket } from '../../trading/records.js';
import { withLane, type Holding, type Lane, type Ownership } from './ownership.js';
import { withNewTickets } from './put-back.js';
import { positionsBeingNettedOff, reconcile, type LaneRecords, type LiveLane } from './reconcile.js';

/** Wide enough that no error in the broker's clock can hide an order. */
const HISTORY_MARGIN_S = 2 * 86_400;

export interface LaneReading {
  netting: boolean;
  lanes: LiveLane[];
  /** All of the account's positions, whoever owns them. */
  positions: readonly Position[];
  /** The identifiers of the positions that have a close outstanding. */
  closing: ReadonlySet<Ticket>;
  /** Those of them whose close is so unclear that a close of the whole position need not wait for it. */
  unclear: ReadonlySet<Ticket>;
}

/** Puts the lanes as they were just read in place of the stored ones. */
export function withLiveLanes(ownership: Ownership, lanes: readonly LiveLane[]): Ownership {
  return lanes.reduce((known, { lane }) => (lane.detached ? known : withLane(known, lane)), ownership);
}

export function isNetting({ margin_mode }: AccountInfo): boolean {
  return margin_mode !== 'hedging';
}

export async function readAccountInfo(terminal: RemoteTerminal): Promise<AccountInfo> {
  const { info } = await terminal.call('report', {});
  if (info) return info;
  throw new TerminalFailure('terminal_error', 'The terminal has not reported the account yet.');
}

/** Reads what is needed to reconcile some lanes, and history only where the lists leave a question. */
@Injectable()
export class LaneReader {
  constructor(
    private readonly store: RequestStore,
    private readonly pulled: PulledOrders,
    @Inject(Config) private readonly config: Config,
  ) {}

  async read(account: Account, terminal: RemoteTerminal, stored: readonly Lane[]): Promise<LaneReading> {
    const holdings = stored.flatMap((lane) => lane.holdings);
    // Our records before the terminal's: a request that ends in between is then waited for, not repeated.
    const [requests, closes] = await Promise.all([
      requestsOfUnplaced(this.store, account, holdings),
      this.store.outstandingCloses(account.id),
    ]);
    const ticketOf = ({ order, key }: Holding) => order ?? requests.get(key)?.orderTicket ?? undefined;
    // Orders before positions: one that fills in between then shows in both lists rather than in neither.
    const { orders, returning, successors } = await this.readOrders(terminal, holdings, ticketOf);
    const lanes = stored.map((lane) => withNewTickets(lane, { successors }, ticketOf));
    const [positions, info] = await Promise.all([terminal.call('positions', {}), readAccountInfo(terminal)]);

    const deals = new Map<Ticket, Deal[]>();
    const records: LaneRecords = {
      netting: isNetting(info),
      orders,
      returning,
      positions,
      deals,
      historyOrders: [],
      nowMs: Clock.nowMs(),
      requests,
    };
    const readDeals = async (identifiers: readonly (Ticket | undefined)[]) => {
      for (const position of new Set(identifiers)) {
        if (position === undefined || deals.has(position)) continue;
        deals.set(position, await orNothing(terminal.call('historyDeals', { query: { position } })));
      }
    };
    const missing = () => lanes.flatMap((lane) => reconcile(lane, records).missing);

    if (records.netting) {
      const held = lanes.filter((lane) => lane.holdings.length > 0).map(({ symbol }) => symbol);
      await readDeals(positions.filter(({ symbol }) => held.includes(symbol)).map(({ identifier }) => identifier));
    }
    records.historyOrders = await readOrdersSince(
      terminal,
      missing().filter(({ identifier }) => !identifier),
    );
    await readDeals(missing().map(({ identifier }) => identifier));

    const live = lanes.map((lane) => reconcile(lane, records));
    const { EXIT_PATIENCE_MS: patienceMs } = this.config;
    const nettedOff = records.netting ? live.flatMap(positionsBeingNettedOff) : [];
    const closing = new Set([...closes.flatMap(positionsClosedBy), ...nettedOff.map(({ identifier }) => identifier)]);
    const hasRested = (close: StoredRequest) =>
      hasElapsed(close.createdAt, backOffMs(CLOSE_BACK_OFF, closesOfSamePosition(close, closes).length - 1));
    const awaited = [
      ...closes
        .filter((close) => !mayBeFollowed(close, patienceMs, records.nowMs) || !hasRested(close))
        .flatMap(positionsClosedBy),
      ...nettedOff.filter(({ sinceMs }) => !hasElapsed(sinceMs, 2 * patienceMs)).map(({ identifier }) => identifier),
    ];
    return {
      netting: records.netting,
      lanes: live,
      positions,
      closing,
      unclear: new Set([...closing].filter((each) => !awaited.includes(each))),
    };
  }

  private async readOrders(
    terminal: RemoteTerminal,
    holdings: readonly Holding[],
    ticketOf: (holding: Holding) => Ticket | undefined,
  ): Promise<PulledReading> {
    const pending = holdings.filter((holding) => holding.pending);
    const orders = pending.length > 0 ? await terminal.call('orders', {}) : [];
    const listed = new Set(orders.map(({ ticket }) => ticket));
    const unlisted = pending.flatMap((holding) => ticketOf(holding) ?? []).filter((ticket) => !listed.has(ticket));
    if (unlisted.length > 0) return this.pulled.read(terminal.account, orders, unlisted);
    return { orders, returning: new Set(), successors: new Map() };
  }
}

/** The entry requests of those holdings that have no order ticket yet, by the holding's key. */
export async function requestsOfUnplaced(store: RequestStore, account: Account, holdings: readonly Holding[]) {
  const unplaced = holdings.filter(({ order }) => order === undefined);
  const keys = unplaced.flatMap(({ key, unowned }) => (unowned ? [] : key));
  const ids = unplaced.flatMap(({ key, unowned }) => (unowned ? key : []));
  const requests = new Map<string, StoredRequest>();
  for (const request of await store.findByKeys(account.id, keys)) requests.set(request.idempotencyKey ?? '', request);
  if (ids.length > 0) for (const request of await store.findByIds(ids)) requests.set(request.id, request);
  return requests;
}

async function readOrdersSince(terminal: RemoteTerminal, holdings: readonly Holding[]) {
  if (holdings.length === 0) return [];
  const earliestS = Math.floor(Math.min(...holdings.map(({ madeAtMs }) => madeAtMs)) / 1000);
  return orNothing(terminal.historyFrom('historyOrders', earliestS - HISTORY_MARGIN_S));
}

/** History that cannot be read proves nothing, as an empty one does. It must not hold back an exit. */
export async function orNothing<Item>(reading: Promise<Item[]>): Promise<Item[]> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof TerminalFailure) return [];
    throw error;
  }
}
