import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { SUCCEEDED } from '../../orders/requests/stages.js';
import { isOpen, withHoldings } from '../lanes/lanes.js';
import { laterMarks, overlap } from '../lanes/marks.js';
import type { LiveLane } from '../lanes/reconcile.js';
import { scopeOf } from '../instructions/scope.js';
import type { ModifyMessage } from '../instructions/instruction.js';
import { isModifiedBy, isStoppedOut, planModify, type Change, type ModifyFacts } from '../planning/modify-plan.js';
import { isVerdict, verdict, type DeliveryReason } from '../planning/reasons.js';
import { setbackOf } from '../planning/setback.js';
import { LaneFinder } from './lane-finder.js';
import type { Part } from './phase-handler.js';
import type { Turn } from './delivery-run.js';

const PASSING: readonly DeliveryReason[] = ['market_closed', 'frozen', 'no_price', 'not_sent', 'unresolved'];

const UNKNOWN = verdict('unresolved', "The order may or may not have changed. The broker's records will settle it.");
const UNSETTLED = verdict('unresolved', 'An earlier entry of the lane is not settled. The change waits for it.');
const ALREADY_THERE = verdict('already_there', 'The levels are as asked already.');

/** Changes levels, managed stops and pending orders. It may be tightening a stop, so it outlasts passing trouble. */
@Injectable()
export class ModifyPart implements Part {
  constructor(private readonly finder: LaneFinder) {}

  absorb(turn: Turn, request: StoredRequest): void {
    const { progress } = turn;
    const { intent } = request;
    const setback = SUCCEEDED.includes(request.stage) ? undefined : setbackOf(request);
    if (setback && PASSING.includes(setback.reason)) return turn.backOff(setback, 'lane');
    if (setback) progress.blemish = setback;
    else progress.acted = true;
    if (intent.kind === 'levels' || intent.kind === 'modify') {
      progress.dealtWith.push(intent.kind === 'levels' ? intent.identifier : intent.order);
    }
  }

  async advance(turn: Turn): Promise<Turn> {
    const { job, progress } = turn;
    const { message } = job;
    if (message.action !== 'modify') return turn.finish();
    if (progress.steps.length > 0) return turn.wait(UNKNOWN, 'symbol', 'unknown');

    const newer = laterMarks(turn.book, { ...scopeOf(message), ...job }).find(
      ({ kind, side }) => kind === 'modify' && overlap(side, message.side ?? null),
    );
    if (newer)
      return turn.finish(verdict('out_of_order', `Alert ${newer.firing.alert}, a later change, arrived first.`));
    turn.mark('modify', message.side ?? null);

    const found = await this.finder.lanesOf(turn);
    const open = found.filter(isOpen);
    const lanes = open.length > 0 ? (await this.finder.read(turn, open)).lanes : [];
    for (const live of lanes) {
      if (live.positions.length + live.orders.length === 0) continue;
      const facts = await this.factsOf(live, turn, message);
      if (isStoppedOut(live, facts)) {
        turn.note('The price has reached the stop, so the position is closed now.');
        return turn.moveOn('exit');
      }
      for (const change of planModify(live, facts)) {
        if (!progress.dealtWith.includes(change.subject)) apply(turn, change);
      }
    }
    if (turn.over) return turn;
    if (lanes.some(({ unresolved }) => unresolved.some((holding) => isModifiedBy(holding, job, message)))) {
      return turn.wait(UNSETTLED, 'lane');
    }
    if (progress.blemish || progress.acted) return turn.finish();
    return turn.finish(progress.dealtWith.length > 0 ? ALREADY_THERE : await this.finder.whyNothing(turn, found));
  }

  private async factsOf(
    live: LiveLane,
    { terminal, job, delivery }: Turn,
    message: ModifyMessage,
  ): Promise<ModifyFacts> {
    const { symbol, pipSize } = live.lane;
    const [spec, quote] = await Promise.all([terminal.call('symbol', { symbol }), terminal.call('tick', { symbol })]);
    const market = { instrument: { spec, pipSize }, quote, clock: terminal.clock, nowMs: Clock.nowMs() };
    return { job, message, market, delivery: delivery.id };
  }
}

function apply(turn: Turn, { subject, holdings, outcome }: Change): void {
  const { progress } = turn;
  if (isVerdict(outcome)) {
    progress.blemish = outcome;
    progress.dealtWith.push(subject);
    return;
  }
  const { management, step } = outcome;
  const keys = holdings.map(({ key }) => key);
  turn.book = withHoldings(turn.book, keys, (held) => ({ ...held, management: { ...held.management, ...management } }));
  if (management.trailing !== undefined || management.breakEven !== undefined || management.ladder) {
    turn.note(`${turn.job.dry ? 'Would change' : 'Changed'} the managed stops of ${subject}.`);
    progress.acted = true;
  }
  if (step) turn.take(step);
  else progress.dealtWith.push(subject);
}
