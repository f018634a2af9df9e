import { Injectable } from '@nestjs/common';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import { levelsOfAdd } from '../../trading/stops.js';
import { withHoldings } from '../lanes/lanes.js';
import { laterMarks } from '../lanes/marks.js';
import { entryScopeOf } from '../instructions/scope.js';
import { mayEnter } from '../instructions/instruction.js';
import { managementFor, pendingEntryOf } from '../planning/entry-plan.js';
import { priceLevels } from '../planning/levels.js';
import { planProtection } from '../planning/protect-plan.js';
import { verdict } from '../planning/reasons.js';
import { setbackOf } from '../planning/setback.js';
import { laneOfEntry } from './entry-lane.js';
import { LaneFinder } from './lane-finder.js';
import type { Part } from './phase-handler.js';
import type { EntryProgress } from './progress.js';
import type { Turn } from './delivery-run.js';

const NO_TARGET = verdict('stops_not_set', 'The take profit could not be set. Set it by hand.');
const NOT_SHOWN = verdict(
  'unresolved',
  'The position has yet to show in the terminal, so its levels are not confirmed.',
);

/**
 * Reads a new position back, since a broker can drop its levels without a word, and counts them again from the price
 * at which it really filled. A position whose stop cannot be set is closed.
 */
@Injectable()
export class ProtectPart implements Part {
  constructor(private readonly finder: LaneFinder) {}

  absorb(turn: Turn, request: StoredRequest): void {
    if (SUCCEEDED.includes(request.stage)) turn.finish();
    else turn.backOff(setbackOf(request), 'lane');
  }

  async advance(turn: Turn): Promise<Turn> {
    const { terminal, job, progress } = turn;
    const { message } = job;
    const { entry } = progress;
    if (!entry || !mayEnter(message) || pendingEntryOf(message)) return turn.finish();
    if (!progress.bare && !entry.prices.sl && entry.prices.tp === undefined) return turn.finish();

    const lane = laneOfEntry(turn.book, entry, turn.delivery);
    const { lanes } = await this.finder.read(turn, [lane]);
    const isThis = ({ key }: { key: string }) => key === entry.key;
    const position = lanes[0]?.positions.find(({ holdings }) => holdings.some(isThis))?.position;
    if (!position) {
      if (lanes[0]?.unresolved.some(isThis)) return turn.wait(NOT_SHOWN, 'lane');
      protectIfItShows(turn, entry);
      return turn.finish();
    }

    const slipped = entry.filledAt && entry.filledAt !== entry.countedFrom ? entry.filledAt : undefined;
    if (slipped) {
      const instrument = { spec: await terminal.call('symbol', { symbol: lane.symbol }), pipSize: lane.pipSize };
      const prices = priceLevels(message, entry.side, slipped, instrument);
      const management = managementFor(message, prices, turn.delivery.id);
      turn.book = withHoldings(turn.book, [entry.key], (holding) => ({
        ...holding,
        management: { ...holding.management, ...management },
      }));
      Object.assign(entry, { prices, countedFrom: slipped });
    }

    const plan = planProtection(
      position,
      progress.bare && entry.earlierLevels ? levelsOfAdd(entry.side, entry.prices, entry.earlierLevels) : entry.prices,
      {
        failedAttempts: progress.setbacks,
        modified: laterMarks(turn.book, { ...entryScopeOf(message), ...job }).some(({ kind }) => kind === 'modify'),
        onlyTightens: Boolean(message.trailing ?? message.breakEven ?? entry.earlierLevels),
      },
    );
    if (typeof plan !== 'string') {
      turn.take(plan);
      return turn;
    }
    if (plan !== 'no_stop') return turn.finish(plan === 'no_target' ? NO_TARGET : undefined);
    turn.note('The stop loss could not be set. Closing the position.');
    progress.undoing = position.identifier;
    return turn.moveOn('exit');
  }
}

/** For an entry that has left no trace. If it went without levels, the watcher takes the delivery up again when it shows. */
export function protectIfItShows(turn: Turn, { key }: EntryProgress): void {
  if (turn.progress.bare)
    turn.book = withHoldings(turn.book, [key], (held) => ({ ...held, protectedBy: turn.delivery.id }));
}
