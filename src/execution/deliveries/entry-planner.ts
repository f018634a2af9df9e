import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { RiskPricing } from '../../market/risk-pricing.service.js';
import { RequestStore } from '../../orders/requests/request-store.js';
import { difference, sum } from '../../trading/grid.js';
import type { AccountInfo, Position } from '../../trading/records.js';
import { levelsOfAdd, mayBeRefusedOnEntry } from '../../trading/stops.js';
import { isPlainName, type Side } from '../../trading/vocabulary.js';
import { MAX_BOOK_SIZE, holdingsOf, isSameLane, type Lane, type NettedOff } from '../lanes/lanes.js';
import { isNetting, readAccountInfo, type LaneReading } from '../lanes/lane-reader.js';
import { mapName } from '../instructions/chart-name.js';
import type { EntryMessage } from '../instructions/instruction.js';
import { refuseAccount, refuseSpread } from '../planning/entry-filters.js';
import {
  entryStep,
  pendingEntryOf,
  placeEntry,
  refuseSymbol,
  type Market,
  type Placement,
} from '../planning/entry-plan.js';
import { describeLadder } from '../planning/ladder.js';
import type { Instrument } from '../planning/levels.js';
import { isVerdict, verdict, type Verdict } from '../planning/reasons.js';
import { measureOf, refuseMargin, sizeEntry, type WantedSize } from '../planning/size.js';
import {
  heldLots,
  nettedAgainst,
  nettedPosition,
  refuseSharing,
  sideToAddTo,
  wantOf,
  type NextMemory,
} from '../planning/standing.js';
import type { PlannedStep } from '../planning/step.js';
import { SymbolResolver } from '../symbols/symbol-resolver.js';
import { LaneFinder } from './lane-finder.js';
import { measureLot } from './lot-measure.js';
import type { Turn } from './delivery-run.js';

const MAX_CHART_NAMES = 5;
const NOTHING_READ: LaneReading = { lanes: [], positions: [], closing: new Set(), unclear: new Set() };
const UNSETTLED = verdict('unresolved', 'An earlier trade on this symbol is not settled yet. The entry waits for it.');
const FULL = verdict(
  'too_many_positions',
  `Hooks own ${MAX_BOOK_SIZE} lanes, positions and orders on this account. Close some.`,
);

interface OnLane {
  lane: Lane;
  /** The keys of the holdings that the alert takes as its own. */
  adopted: string[];
  memory?: NextMemory;
}

export interface AlreadyThere extends OnLane {
  verdict: Verdict;
}

export interface PlannedEntry extends OnLane {
  side: Side;
  lots: number;
  placement: Placement;
  step: PlannedStep;
  earlierLevels?: { sl: number; tp: number };
  mayGoBare: boolean;
  /** The lane's opposite position, which it will close or reduce. */
  against?: Pick<NettedOff, 'oldLots' | 'oldFiring'>;
}

/** Reads what the pure plans of an entry need, in the order in which they need it. A dry run and a live one share it. */
@Injectable()
export class EntryPlanner {
  constructor(
    private readonly resolver: SymbolResolver,
    private readonly finder: LaneFinder,
    private readonly store: RequestStore,
    private readonly pricing: RiskPricing,
  ) {}

  /** A verdict of `unresolved` means to wait, and any other to give up. */
  async plan(turn: Turn, message: EntryMessage, asked: Side | null): Promise<PlannedEntry | AlreadyThere | Verdict> {
    const { account, terminal, job } = turn;
    terminal.assertConnected();
    const own = message.action === 'open' ? [] : await this.finder.lanesOf(turn);
    const [instrument, info, unresolved] = await Promise.all([
      this.instrumentFor(turn, message, own),
      readAccountInfo(terminal),
      this.store.unresolvedBriefly(account.id),
    ]);
    if (isVerdict(instrument)) return instrument;
    const { name: symbol } = instrument.spec;
    const barred = refuseSymbol(job, message.symbol, symbol);
    if (barred) return barred;
    const isUnknownEntry = (each: (typeof unresolved)[number]) => each.stage === 'unknown' && each.exposure === 'entry';
    if (unresolved.some((each) => each.symbol === symbol && isUnknownEntry(each))) return UNSETTLED;

    const netting = isNetting(info);
    const adds = !asked || message.size?.kind === 'position_percent';
    const isAddedTo = (lane: Lane) => adds && isSameLane(lane, { hook: job.hook, tag: message.tag ?? '', symbol });
    const relevant = turn.book.lanes.filter(
      (lane) => own.includes(lane) || isAddedTo(lane) || (netting && lane.symbol === symbol),
    );
    const reading = netting || relevant.length > 0 ? await this.finder.read(turn, relevant) : NOTHING_READ;
    const lane = laneFor(turn, message, instrument);
    const netted = netting ? nettedPosition(lane, reading.positions) : undefined;
    const closing = netted && reading.closing.has(netted.identifier);
    if (closing === true || reading.lanes.some((live) => live.unresolved.length > 0)) return UNSETTLED;

    const addedTo = reading.lanes.filter((each) => isAddedTo(each.lane));
    const side = asked ?? sideToAddTo(addedTo);
    if (typeof side !== 'string') return side;

    const live = reading.lanes.filter((each) => own.some((other) => isSameLane(other, each.lane)));
    const held = heldLots(adds ? addedTo : live, side, turn.wouldClose);
    const { size, memory } = wantOf(message, job, held, lane.strategy, turn.progress.opens);
    const holdings = live.flatMap(({ positions }) => positions).flatMap((owned) => owned.holdings);
    const onLane = { lane, memory, adopted: holdings.filter((held) => held.side === side).map(({ key }) => key) };
    if (isVerdict(size)) return { ...onLane, verdict: size };

    const crowded = turn.book.lanes.length + holdingsOf(turn.book).length >= MAX_BOOK_SIZE ? FULL : undefined;
    const refusal = crowded ?? (netting ? refuseSharing(lane, reading) : undefined) ?? refuseAccount(message, info);
    const order = refusal ?? (await this.order(turn, message, { side, size, instrument, info, netted, held }));
    const netsOff = netting && message.action === 'open' && !pendingEntryOf(message);
    return isVerdict(order)
      ? order
      : { ...onLane, ...order, against: netsOff ? nettedAgainst(lane, side, reading) : undefined };
  }

  /** A strategy that is in a position stays on its symbol, whatever the maps say by now. */
  private async instrumentFor(turn: Turn, message: EntryMessage, own: readonly Lane[]): Promise<Instrument | Verdict> {
    const resolved = await this.resolver.resolve(turn.account.id, turn.terminal, message.symbol);
    const current = own.find(({ strategy }) => message.action === 'strategy' && strategy);
    if (current && (isVerdict(resolved) || resolved.spec.name !== current.symbol)) {
      const spec = await turn.terminal.findSymbol(current.symbol);
      if (spec) return { spec, pipSize: current.pipSize };
    }
    return resolved;
  }

  private async order(
    turn: Turn,
    message: EntryMessage,
    facts: OrderFacts,
  ): Promise<Omit<PlannedEntry, keyof OnLane> | Verdict> {
    const { terminal, job } = turn;
    const { side, size, instrument, info, netted } = facts;
    const { spec, pipSize } = instrument;
    const symbol = spec.name;
    const quote = await terminal.call('tick', { symbol });
    turn.note(
      `The symbol is ${isPlainName(symbol) ? symbol : 'found'}, quoted ${quote.bid} / ${quote.ask}. A pip is ${pipSize}.`,
    );
    const market: Market = { instrument, quote, clock: terminal.clock, nowMs: Clock.nowMs() };
    const placement = refuseSpread(message, quote, pipSize) ?? placeEntry(message, side, market);
    if (isVerdict(placement)) return placement;

    const { entry: price, prices } = placement;
    const earlierLevels = netted?.type === side ? { sl: netted.sl, tp: netted.tp } : undefined;
    const stop = prices.sl ?? earlierLevels?.sl;
    const perLot = await measureLot(turn, this.pricing, measureOf(size), { spec, side, price, stop });
    const sized = sizeEntry(size, { settings: job.settings, spec, info, perLot, heldLots: facts.held });
    if (isVerdict(sized)) return sized;
    turn.note(`Size: ${sized.sum}`);

    const { lots } = sized;
    const positionLots = netted ? sum([lots, netted.type === side ? netted.volume : -netted.volume]) : lots;
    const ladder = positionLots > 0 && describeLadder(prices, positionLots, spec);
    if (ladder) turn.note(ladder);

    const addedLots = netted && netted.type !== side ? difference(lots, netted.volume) : lots;
    if (addedLots > 0 && turn.wouldClose.size === 0) {
      const refusal = refuseMargin(
        lots,
        await terminal.call('margin', { symbol, side, volume: addedLots, price }),
        info,
      );
      if (refusal) return refusal;
    }

    const levels = earlierLevels ? levelsOfAdd(side, prices, earlierLevels) : prices;
    const mayGoBare = mayBeRefusedOnEntry({ ...levels, type: placement.type }, spec, quote);
    const step = turn.progress.bare
      ? entryStep(job, symbol, lots, { ...placement, prices: { ...prices, ...levels } }, 'always')
      : entryStep(job, symbol, lots, placement);
    return { side, lots, placement, earlierLevels, mayGoBare, step };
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

function laneFor({ book, job }: Turn, message: EntryMessage, { spec, pipSize }: Instrument): Lane {
  const name = { hook: job.hook, tag: message.tag ?? '', symbol: spec.name };
  const known = book.lanes.find((lane) => isSameLane(lane, name));
  const chartNames = [...new Set([mapName(message.symbol), ...(known?.chartNames ?? [])])].slice(0, MAX_CHART_NAMES);
  return { holdings: [], ...known, ...name, chartNames, pipSize };
}
