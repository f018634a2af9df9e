import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { RiskPricing } from '../../market/risk-pricing.service.js';
import { describeLadder } from '../../trading/exit-rules.js';
import { difference, sum } from '../../trading/grid.js';
import type { Instrument } from '../../trading/levels.js';
import type { AccountInfo, Position, Tick } from '../../trading/records.js';
import { totalRisk } from '../../trading/risk.js';
import { measureOf } from '../../trading/sizing.js';
import { levelsOfAdd, mayBeRefusedOnEntry } from '../../trading/stops.js';
import { isPlainName, type Side } from '../../trading/vocabulary.js';
import type { DeliverableEntry } from '../instructions/instruction.js';
import { isVerdict, type Verdict } from '../instructions/reasons.js';
import type { PlanContext } from '../planning/context.js';
import { refuseMove, refuseSpread } from '../planning/entry-filters.js';
import { entryStep, exitRulesOf, placeEntry } from '../planning/entry-plan.js';
import { refuseMargin, sizeEntry, withinApproval, type WantedSize } from '../planning/size.js';
import { describeStopRules } from '../planning/stop-rules.js';
import type { DeliveryRun } from './delivery-run.js';
import { measureLot } from './lot-measure.js';
import type { EntryPlanning, PlannedOrder } from './planned-entry.js';
import type { Opened } from './progress.js';

/** Prices and sizes an entry's order, once its side is known and its lane has room for it. */
@Injectable()
export class OrderPlanner {
  constructor(private readonly pricing: RiskPricing) {}

  async plan(
    run: DeliveryRun,
    instruction: DeliverableEntry,
    facts: OrderFacts,
  ): Promise<EntryPlanning<PlannedOrder | Verdict>> {
    const { terminal, job, wording } = run;
    const { side, size, instrument, info, netted } = facts;
    const { spec, pipSize } = instrument;
    const symbol = spec.name;
    const quote = facts.quote ?? (await terminal.call('tick', { symbol }));
    const notes = [
      `The symbol is ${isPlainName(symbol) ? symbol : 'found'}, quoted ${quote.bid} / ${quote.ask}. A pip is ${pipSize}.`,
    ];
    const context: PlanContext = { instrument, quote, clock: terminal.clock, nowMs: Clock.nowMs(), wording };
    const moved = refuseMove(instruction, job.maxMove, context);
    const closesLots = instruction.action === 'open' && !instruction.entry ? lotsNettedOff(run, facts) : 0;
    const placement =
      refuseSpread(instruction, context) ??
      (closesLots > 0 ? undefined : moved) ??
      placeEntry(instruction, side, context);
    if (isVerdict(placement)) return { outcome: placement, notes };

    const { entry: price, prices } = placement;
    const addsTo = netted?.type === side ? netted : undefined;
    const earlierLevels = addsTo && { sl: addsTo.sl, tp: addsTo.tp };
    const stop = prices.sl ?? earlierLevels?.sl;
    const perLot = await measureLot(run, this.pricing, measureOf(size), { spec, side, price, stop });
    const sized = sizeEntry(size, { settings: job.settings, spec, info, perLot, heldLots: facts.held });
    if (isVerdict(sized)) return { outcome: sized, notes };
    const { lots: wanted, sum: sizing } = withinApproval(sized, job.approvedLots);
    notes.push(`Size: ${sizing}`);
    const skipped = wanted > closesLots ? moved : undefined;
    const lots = skipped ? closesLots : wanted;
    if (skipped) notes.push(`The price limit leaves only the ${lots} lots that close the netted position.`);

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
    return {
      outcome: { side, lots, placement, earlierLevels, mayGoBare, step, opened, addsTo, instrument, skipped },
      notes,
    };
  }
}

/** On a netting account a market order first closes the other side. That part is an exit, which no price limit stops. */
function lotsNettedOff({ wouldClose }: DeliveryRun, { side, netted }: OrderFacts): number {
  return netted && netted.type !== side ? difference(netted.volume, wouldClose.get(netted.identifier) ?? 0) : 0;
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
  /** If it has just been read. */
  quote?: Tick;
}
