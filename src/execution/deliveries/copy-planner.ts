import { Injectable } from '@nestjs/common';
import { RiskPricing } from '../../market/risk-pricing.service.js';
import type { Instrument, Quote } from '../../trading/levels.js';
import { dealingPrice, type AccountInfo, type Position } from '../../trading/records.js';
import type { CopyInstruction } from '../instructions/instruction.js';
import { isVerdict, type Verdict } from '../instructions/reasons.js';
import { DEFAULT_MAX_LOTS } from '../instructions/settings.js';
import { within } from '../lanes/copy-memory.js';
import { withCopy, type Lane } from '../lanes/ownership.js';
import type { LiveLane } from '../lanes/reconcile.js';
import { LEADER_CLOSED, planCopy } from '../planning/copy-plan.js';
import { heldBy, memoryOf, noticeOwnClose } from './copy-changes.js';
import { applyChanges, type DeliveryRun } from './delivery-run.js';
import { measureLot } from './lot-measure.js';
import { OrderPlanner } from './order-planner.js';
import { UNSETTLED, type EntryPlanning } from './planned-entry.js';

interface LaneFacts {
  instrument: Instrument;
  info: AccountInfo;
  lane: Lane;
  live: readonly LiveLane[];
  netting: boolean;
  netted: Position | undefined;
  /** Why the account has no room for an order in this lane. */
  noRoom: Verdict | undefined;
}

/** Plans the entry of a `copy` instruction, from where `EntryPlanner` has read its lane. */
@Injectable()
export class CopyPlanner {
  constructor(
    private readonly orders: OrderPlanner,
    private readonly pricing: RiskPricing,
  ) {}

  async plan(read: DeliveryRun, instruction: CopyInstruction, facts: LaneFacts): Promise<EntryPlanning> {
    const { instrument, info, lane, live, netting, netted, noRoom } = facts;
    const noticed = noticeOwnClose(read, live);
    const run = applyChanges(read, [noticed]);
    const { ownership, job, progress } = run;
    const known = { ownership, notes: noticed.note ? [noticed.note] : [] };
    const [memory, held] = [memoryOf(run), heldBy(run, live)];
    if (!memory || !progress.copy) return { ...known, outcome: LEADER_CLOSED };
    // Lots are missing, and the history does not say yet whether the follower has closed them.
    if (within(held, memory.kept) !== memory.kept) return { ...known, outcome: UNSETTLED };

    const quote = await run.terminal.call('tick', { symbol: instrument.spec.name });
    const lossPerLot = await this.lossPerLot(run, instruction, instrument, quote);
    const maxLots = job.settings.maxLots ?? DEFAULT_MAX_LOTS;
    const plan = planCopy({
      instruction,
      progress: progress.copy,
      memory,
      held,
      instrument,
      info,
      quote,
      lossPerLot,
      maxLots,
      approvedLots: job.approvedLots,
    });
    const counted = withCopy(ownership, plan.memory);
    if ('verdict' in plan) return { ...known, ownership: counted, outcome: plan.verdict };
    if ('closesFirst' in plan)
      return { ownership: counted, notes: [...known.notes, plan.note], outcome: { closesFirst: plan.closesFirst } };
    if (noRoom) return { ...known, outcome: noRoom };

    const { side, size, levels, sent } = plan.order;
    const terms = { side, size, instrument, info, netted, quote, held: Math.abs(held) };
    const ordered = await this.orders.plan(run, { ...instruction, ...levels }, terms);
    const notes = [...known.notes, ...(ordered.notes ?? [])];
    if (isVerdict(ordered.outcome)) return { ownership, notes, outcome: ordered.outcome };
    return { ownership: counted, notes, outcome: { ...ordered.outcome, lane, adopted: [], netting, copy: sent } };
  }

  private async lossPerLot(
    run: DeliveryRun,
    { sizing, fill, positions }: CopyInstruction,
    { spec }: Instrument,
    quote: Quote,
  ) {
    const position = positions.find(({ id }) => id === fill?.position);
    if (sizing.mode !== 'risk' || !position) return undefined;
    const { side, sl: stop } = position;
    return measureLot(run, this.pricing, 'loss', { spec, side, price: dealingPrice(side, quote), stop });
  }
}
