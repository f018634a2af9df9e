import { Injectable } from '@nestjs/common';
import { RequestStore } from '../../orders/requests/request-store.js';
import { isUnknownEntry } from '../../orders/sending/admission.js';
import type { Instrument } from '../../trading/levels.js';
import type { Side } from '../../trading/vocabulary.js';
import { mapName } from '../instructions/chart-name.js';
import type { DeliverableEntry } from '../instructions/instruction.js';
import { OwnerRegistry } from '../instructions/owner-registry.js';
import { isCredential, type Owner } from '../instructions/owner.js';
import { isVerdict, verdict, type Verdict } from '../instructions/reasons.js';
import { isNetting, readAccountInfo, withLiveLanes, type LaneReading } from '../lanes/lane-reader.js';
import { MAX_OWNED, holdingsOf, isOpen, isSameLane, type Lane, type Ownership } from '../lanes/ownership.js';
import { refuseAccount } from '../planning/entry-filters.js';
import { pendingEntryOf, refuseSymbol } from '../planning/entry-plan.js';
import {
  heldLots,
  laneToJoin,
  nettedAgainst,
  nettedPosition,
  refuseSharing,
  sideToAddTo,
  wantOf,
} from '../planning/entry-room.js';
import { PositionPlans } from '../position-plans.js';
import { SymbolResolver } from '../symbols/symbol-resolver.js';
import { CopyPlanner } from './copy-planner.js';
import type { DeliveryRun } from './delivery-run.js';
import { LaneFinder } from './lane-finder.js';
import { OrderPlanner } from './order-planner.js';
import { UNSETTLED, type EntryPlanning } from './planned-entry.js';

const MAX_CHART_NAMES = 5;
const NOTHING_READ: LaneReading = { netting: false, lanes: [], positions: [], closing: new Set(), unclear: new Set() };
const FULL = verdict(
  'too_many_positions',
  `Fillgate keeps track of ${MAX_OWNED} lanes, positions and orders on this account already. Close some.`,
);

/** Reads what the pure plans of an entry need, in the order in which they need it. A dry run and a live one share it. */
@Injectable()
export class EntryPlanner {
  constructor(
    private readonly resolver: SymbolResolver,
    private readonly finder: LaneFinder,
    private readonly store: RequestStore,
    private readonly orders: OrderPlanner,
    private readonly copies: CopyPlanner,
    private readonly owners: OwnerRegistry,
    private readonly plans: PositionPlans,
  ) {}

  async plan(run: DeliveryRun, instruction: DeliverableEntry, asked: Side | null): Promise<EntryPlanning> {
    const { account, terminal, job, wording } = run;
    terminal.assertConnected();
    const own = instruction.action === 'open' ? [] : await this.finder.lanesOf(run);
    const [instrument, info, unresolved] = await Promise.all([
      this.instrumentFor(run, instruction, own),
      readAccountInfo(terminal),
      this.store.unresolvedBriefly(account.id),
    ]);
    if (isVerdict(instrument)) return { outcome: instrument };
    const { name: symbol } = instrument.spec;
    const barred = refuseSymbol(job, instruction.symbol, symbol);
    if (barred) return { outcome: barred };
    if (unresolved.some((each) => each.symbol === symbol && isUnknownEntry(each))) return { outcome: UNSETTLED };

    const netting = isNetting(info);
    const adds = !asked || instruction.size?.kind === 'position_percent';
    const isAddedTo = (lane: Lane) =>
      adds && isSameLane(lane, { owner: job.owner, tag: instruction.tag ?? '', symbol });
    const relevant = run.ownership.lanes.filter(
      (lane) => own.includes(lane) || isAddedTo(lane) || (netting && lane.symbol === symbol),
    );
    const reading = netting || relevant.length > 0 ? await this.finder.read(run, relevant) : NOTHING_READ;
    const ownership = withLiveLanes(run.ownership, reading.lanes);
    const lane = laneFor(ownership, job.owner, instruction, instrument, netting);
    const netted = netting ? nettedPosition(lane, reading.positions) : undefined;
    const closing = netted && reading.closing.has(netted.identifier);
    if (closing === true || reading.lanes.some((live) => live.unresolved.length > 0))
      return { outcome: UNSETTLED, ownership };

    const live = reading.lanes.filter((each) => own.some((other) => isSameLane(other, each.lane)));
    const crowded = ownership.lanes.length + holdingsOf(ownership).length >= MAX_OWNED ? FULL : undefined;
    const noRoom =
      crowded ?? (netting ? refuseSharing(lane, reading, (owner) => this.owners.wordingOf(owner)) : undefined);
    if (instruction.action === 'copy')
      return this.copies.plan({ ...run, ownership }, instruction, {
        instrument,
        info,
        lane,
        live,
        netting,
        netted,
        noRoom,
      });

    const addedTo = reading.lanes.filter((each) => isAddedTo(each.lane));
    const side = asked ?? sideToAddTo(addedTo, wording);
    if (typeof side !== 'string') return { outcome: side, ownership };

    const held = heldLots(adds ? addedTo : live, side, run.wouldClose);
    const { size, memory } = wantOf(instruction, job, held, lane.strategy, run.progress.opens);
    const holdings = live.flatMap(({ positions }) => positions).flatMap((owned) => owned.holdings);
    const onLane = { lane, memory, adopted: holdings.filter((held) => held.side === side).map(({ key }) => key) };
    if (isVerdict(size)) return { outcome: { ...onLane, verdict: size }, ownership };

    const { tp, trailing, breakEven, closeAtMs } = instruction;
    const addsRules = netted?.type === side && (tp ?? trailing ?? breakEven ?? closeAtMs) !== undefined;
    const [clash] = addsRules ? (await this.plans.clashes(account, [netted], job.owner, instruction)).values() : [];
    const refusal = noRoom ?? clash ?? refuseAccount(instruction, info, wording);
    if (refusal) return { outcome: refusal, ownership };

    const { outcome, notes } = await this.orders.plan(run, instruction, { side, size, instrument, info, netted, held });
    // Only a script fires an open and a close together and means one turn round by them.
    const netsOff =
      netting && instruction.action === 'open' && !pendingEntryOf(instruction) && !isCredential(job.owner);
    const against = netsOff ? nettedAgainst(lane, side, reading) : undefined;
    return { outcome: isVerdict(outcome) ? outcome : { ...onLane, ...outcome, netting, against }, ownership, notes };
  }

  /** A strategy or a copy that is in a position stays on its symbol, whatever the maps say by now. */
  private async instrumentFor(
    run: DeliveryRun,
    instruction: DeliverableEntry,
    own: readonly Lane[],
  ): Promise<Instrument | Verdict> {
    const { action, symbol } = instruction;
    const resolved = await (action === 'copy'
      ? this.resolver.resolveBrokerName(run.terminal, symbol)
      : this.resolver.resolve(run.terminal, symbol, run.wording));
    const current = own.find((lane) => (action === 'copy' ? isOpen(lane) : action === 'strategy' && lane.strategy));
    if (current && (isVerdict(resolved) || resolved.spec.name !== current.symbol)) {
      const spec = await run.terminal.findSymbol(current.symbol);
      if (spec) return { spec, pipSize: current.pipSize };
    }
    return resolved;
  }
}

function laneFor(
  ownership: Ownership,
  owner: Owner,
  instruction: DeliverableEntry,
  { spec, pipSize }: Instrument,
  netting: boolean,
): Lane {
  const own = { owner, tag: instruction.tag ?? '', symbol: spec.name };
  const name = (netting ? laneToJoin(own, ownership.lanes) : undefined) ?? own;
  const known = ownership.lanes.find((lane) => isSameLane(lane, name));
  const chartNames = [...new Set([mapName(instruction.symbol), ...(known?.chartNames ?? [])])].slice(
    0,
    MAX_CHART_NAMES,
  );
  return { holdings: [], ...known, ...name, chartNames, pipSize };
}
