import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { RiskPricing } from '../../market/risk-pricing.service.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import { isUnknownEntry } from '../../orders/sending/admission.js';
import { describeLadder } from '../../trading/exit-rules.js';
import { difference, sum } from '../../trading/grid.js';
import type { Instrument } from '../../trading/levels.js';
import type { AccountInfo, Position } from '../../trading/records.js';
import { totalRisk } from '../../trading/risk.js';
import { measureOf } from '../../trading/sizing.js';
import { levelsOfAdd, mayBeRefusedOnEntry } from '../../trading/stops.js';
import { isPlainName, type Side } from '../../trading/vocabulary.js';
import { mapName } from '../instructions/chart-name.js';
import type { EntryInstruction } from '../instructions/instruction.js';
import { OwnerRegistry } from '../instructions/owner-registry.js';
import { isCredential, type Owner } from '../instructions/owner.js';
import { isVerdict, verdict, type Verdict } from '../instructions/reasons.js';
import { isNetting, readAccountInfo, withLiveLanes, type LaneReading } from '../lanes/lane-reader.js';
import { MAX_OWNED, holdingsOf, isSameLane, type Lane, type NettedOff, type Ownership } from '../lanes/ownership.js';
import type { PlanContext } from '../planning/context.js';
import { refuseAccount, refuseSpread } from '../planning/entry-filters.js';
import {
  entryStep,
  exitRulesOf,
  pendingEntryOf,
  placeEntry,
  refuseSymbol,
  type EntryPlacement,
} from '../planning/entry-plan.js';
import {
  heldLots,
  laneToJoin,
  nettedAgainst,
  nettedPosition,
  refuseSharing,
  sideToAddTo,
  wantOf,
  type NextMemory,
} from '../planning/entry-room.js';
import { refuseMargin, sizeEntry, withinApproval, type WantedSize } from '../planning/size.js';
import { describeStopRules } from '../planning/stop-rules.js';
import { PositionPlans } from '../position-plans.js';
import type { PlannedStep } from '../steps/step.js';
import { SymbolResolver } from '../symbols/symbol-resolver.js';
import type { DeliveryRun } from './delivery-run.js';
import { LaneFinder } from './lane-finder.js';
import { measureLot } from './lot-measure.js';
import type { Opened } from './progress.js';

const MAX_CHART_NAMES = 5;
const NOTHING_READ: LaneReading = { netting: false, lanes: [], positions: [], closing: new Set(), unclear: new Set() };
const UNSETTLED = verdict('unresolved', 'An earlier trade on this symbol is not settled yet. The entry waits for it.');
const FULL = verdict(
  'too_many_positions',
  `Fillgate keeps track of ${MAX_OWNED} lanes, positions and orders on this account already. Close some.`,
);

interface OnLane {
  lane: Lane;
  /** The keys of the holdings that the instruction takes as its own. */
  adopted: string[];
  memory?: NextMemory;
}

interface AlreadyThere extends OnLane {
  verdict: Verdict;
}

export interface PlannedEntry extends OnLane {
  side: Side;
  lots: number;
  placement: EntryPlacement;
  step: PlannedStep;
  opened: Opened;
  instrument: Instrument;
  /** The netted position that it adds to. */
  addsTo?: Position;
  earlierLevels?: { sl: number; tp: number };
  mayGoBare: boolean;
  netting: boolean;
  /** The lane's opposite position, which it will close or reduce. */
  against?: Pick<NettedOff, 'oldLots' | 'oldFiring'>;
}

interface EntryPlanning<Outcome = PlannedEntry | AlreadyThere | Verdict> {
  /** A verdict of `unresolved` means to wait, and any other to give up. */
  outcome: Outcome;
  /** With the lanes that were read. */
  ownership?: Ownership;
  notes?: string[];
}

/** Reads what the pure plans of an entry need, in the order in which they need it. A dry run and a live one share it. */
@Injectable()
export class EntryPlanner {
  constructor(
    private readonly resolver: SymbolResolver,
    private readonly finder: LaneFinder,
    private readonly store: RequestStore,
    private readonly pricing: RiskPricing,
    private readonly owners: OwnerRegistry,
    private readonly plans: PositionPlans,
  ) {}

  async plan(run: DeliveryRun, instruction: EntryInstruction, asked: Side | null): Promise<EntryPlanning> {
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

    const addedTo = reading.lanes.filter((each) => isAddedTo(each.lane));
    const side = asked ?? sideToAddTo(addedTo, wording);
    if (typeof side !== 'string') return { outcome: side, ownership };

    const live = reading.lanes.filter((each) => own.some((other) => isSameLane(other, each.lane)));
    const held = heldLots(adds ? addedTo : live, side, run.wouldClose);
    const { size, memory } = wantOf(instruction, job, held, lane.strategy, run.progress.opens);
    const holdings = live.flatMap(({ positions }) => positions).flatMap((owned) => owned.holdings);
    const onLane = { lane, memory, adopted: holdings.filter((held) => held.side === side).map(({ key }) => key) };
    if (isVerdict(size)) return { outcome: { ...onLane, verdict: size }, ownership };

    const crowded = ownership.lanes.length + holdingsOf(ownership).length >= MAX_OWNED ? FULL : undefined;
    const shared = netting ? refuseSharing(lane, reading, (owner) => this.owners.wordingOf(owner)) : undefined;
    const { tp, trailing, breakEven, closeAtMs } = instruction;
    const addsRules = netted?.type === side && (tp ?? trailing ?? breakEven ?? closeAtMs) !== undefined;
    const [clash] = addsRules ? (await this.plans.clashes(account, [netted], job.owner, instruction)).values() : [];
    const refusal = crowded ?? shared ?? clash ?? refuseAccount(instruction, info, wording);
    if (refusal) return { outcome: refusal, ownership };

    const { outcome, notes } = await this.order(run, instruction, { side, size, instrument, info, netted, held });
    // Only a script fires an open and a close together and means one turn round by them.
    const netsOff =
      netting && instruction.action === 'open' && !pendingEntryOf(instruction) && !isCredential(job.owner);
    const against = netsOff ? nettedAgainst(lane, side, reading) : undefined;
    return { outcome: isVerdict(outcome) ? outcome : { ...onLane, ...outcome, netting, against }, ownership, notes };
  }

  /** A strategy that is in a position stays on its symbol, whatever the maps say by now. */
  private async instrumentFor(
    run: DeliveryRun,
    instruction: EntryInstruction,
    own: readonly Lane[],
  ): Promise<Instrument | Verdict> {
    const resolved = await this.resolver.resolve(run.terminal, instruction.symbol, run.wording);
    const current = own.find(({ strategy }) => instruction.action === 'strategy' && strategy);
    if (current && (isVerdict(resolved) || resolved.spec.name !== current.symbol)) {
      const spec = await run.terminal.findSymbol(current.symbol);
      if (spec) return { spec, pipSize: current.pipSize };
    }
    return resolved;
  }

  private async order(
    run: DeliveryRun,
    instruction: EntryInstruction,
    facts: OrderFacts,
  ): Promise<EntryPlanning<Omit<PlannedEntry, keyof OnLane | 'netting'> | Verdict>> {
    const { terminal, job, wording } = run;
    const { side, size, instrument, info, netted } = facts;
    const { spec, pipSize } = instrument;
    const symbol = spec.name;
    const quote = await terminal.call('tick', { symbol });
    const notes = [
      `The symbol is ${isPlainName(symbol) ? symbol : 'found'}, quoted ${quote.bid} / ${quote.ask}. A pip is ${pipSize}.`,
    ];
    const context: PlanContext = { instrument, quote, clock: terminal.clock, nowMs: Clock.nowMs(), wording };
    const placement = refuseSpread(instruction, context) ?? placeEntry(instruction, side, context);
    if (isVerdict(placement)) return { outcome: placement, notes };

    const { entry: price, prices } = placement;
    const addsTo = netted?.type === side ? netted : undefined;
    const earlierLevels = addsTo && { sl: addsTo.sl, tp: addsTo.tp };
    const stop = prices.sl ?? earlierLevels?.sl;
    const perLot = await measureLot(run, this.pricing, measureOf(size), { spec, side, price, stop });
    const sized = sizeEntry(size, { settings: job.settings, spec, info, perLot, heldLots: facts.held });
    if (isVerdict(sized)) return { outcome: sized, notes };
    const { lots, sum: sizing } = withinApproval(sized, job.approvedLots);
    notes.push(`Size: ${sizing}`);

    const positionLots = netted ? sum([lots, netted.type === side ? netted.volume : -netted.volume]) : lots;
    const ladder = positionLots > 0 && describeLadder(prices, positionLots, spec);
    if (ladder) notes.push(ladder);
    // The rules count from the position's own price, which on a netting account is not known before the fill.
    notes.push(
      ...describeStopRules(
        exitRulesOf(placement.protection, {}, run.delivery.id),
        netted ? undefined : { side, price, instrument },
      ),
    );

    const addedLots = netted && netted.type !== side ? difference(lots, netted.volume) : lots;
    if (addedLots > 0 && run.wouldClose.size === 0) {
      const refusal = refuseMargin(
        lots,
        await terminal.call('margin', { symbol, side, volume: addedLots, price }),
        info,
      );
      if (refusal) return { outcome: refusal, notes };
    }

    const levels = earlierLevels ? levelsOfAdd(side, prices, earlierLevels) : prices;
    const mayGoBare = mayBeRefusedOnEntry({ ...levels, type: placement.type }, spec, quote);
    const step = run.progress.bare
      ? entryStep(job, symbol, lots, { ...placement, prices: { ...prices, ...levels } }, 'always')
      : entryStep(job, symbol, lots, placement);
    const { volume_min, volume_max, volume_step } = spec;
    const opened: Opened = {
      symbol,
      type: placement.type,
      lots,
      ...(netted && netted.type !== side && placement.type === side && { netsOff: netted.volume }),
      price,
      sl: levels.sl ?? 0,
      tp: levels.tp ?? 0,
      ...(measureOf(size) === 'loss' &&
        !netted && { loss: totalRisk([{ lots, perLot: perLot ?? null }]) ?? undefined }),
      currency: info.currency,
      sizing,
      ...(ladder && { ladder: { otherLots: difference(positionLots, lots), volume_min, volume_max, volume_step } }),
      rules: exitRulesOf(placement.protection, prices, run.delivery.id),
    };
    return { outcome: { side, lots, placement, earlierLevels, mayGoBare, step, opened, addsTo, instrument }, notes };
  }
}

interface OrderFacts {
  side: Side;
  size: WantedSize;
  instrument: Instrument;
  info: AccountInfo;
  /** The symbol's position, on a netting account. */
  netted: Position | undefined;
  /** The lane's lots on this side. */
  held: number;
}

function laneFor(
  ownership: Ownership,
  owner: Owner,
  instruction: EntryInstruction,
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
