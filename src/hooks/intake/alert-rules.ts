/** Decides what becomes of each alert, given those before it. It does no I/O. */
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import { mayEnter, onlyEnters } from '../../execution/instructions/instruction.js';
import { verdict, type Verdict } from '../../execution/instructions/reasons.js';
import { laneTicker, scopeOf } from '../../execution/instructions/scope.js';
import { overlap } from '../../execution/lanes/marks.js';
import type { Lane } from '../../execution/lanes/ownership.js';
import { refuseUnreadable } from '../../execution/planning/entry-plan.js';
import type { Alert } from '../log/alert.entity.js';
import { isSwitch, type Message } from '../messages/message.js';
import type { Hook } from '../setup/hook.entity.js';
import type { Counter, UnusableAlert, UsableAlert } from './arrival.js';
import { fanOut, type IdMaker } from './fan-out.js';

/** Exits get at least this many a minute, and ten for each entry of the quota. */
const MIN_EXIT_CEILING = 6000;

export type EarlierAlert = Pick<Alert, 'id' | 'state' | 'tag' | 'ticker' | 'claim' | 'digest' | 'receivedAt'>;
export type Usage = Record<Counter, number>;
export const NO_USAGE: Readonly<Usage> = { entry: 0, exit: 0, test: 0 };

export interface RecordedAlert {
  alert: Alert;
  deliveries: Delivery[];
  /** It trades nothing, and the log had no room for it. */
  dropped?: true;
  /** It is an exit of an open lane, and the hook is paused. */
  missedExit?: true;
}

/** An alert that is over a limit is not stored, so sending it again later is no repeat. */
export type AlertOutcome = RecordedAlert | { over: Counter; limit: number };

type AlertFinding = Pick<Alert, 'state'> & Partial<Pick<Alert, 'reason' | 'message' | 'claim' | 'originalId'>>;

/** The rules of one hook, applied to a batch of alerts in their order. Each alert counts against those after it. */
export class AlertRules {
  /** How much of each quota its alerts have used. */
  readonly spent: Usage = { ...NO_USAGE };
  /** The hook's status, which an alert can halt or resume. */
  status: Hook['status'];

  /** `earlier`, newest first, are the stored alerts that the batch could repeat: by event id, or as the last of a lane. */
  constructor(
    private readonly hook: Hook,
    private readonly earlier: EarlierAlert[],
    private readonly used: Usage,
    private readonly nextId: IdMaker,
    /** The hook's open lanes. They matter only while it is paused, or near its ceiling on exits. */
    private readonly open: readonly Lane[] = [],
  ) {
    this.status = hook.status;
  }

  apply(arrival: UsableAlert | UnusableAlert): AlertOutcome {
    if ('problem' in arrival)
      return this.toRecord(arrival, { state: 'refused', reason: 'invalid', message: arrival.problem });
    const { dry, stale, counter } = arrival;
    if (!dry && this.status === 'paused') {
      const recorded = this.toRecord(arrival, { state: 'paused', message: 'The hook is paused, so nothing was done.' });
      return this.actsOnOpenLane(arrival) ? { ...recorded, missedExit: true } : recorded;
    }
    const repeat = dry ? undefined : this.findRepeat(arrival);
    if (repeat) return this.toRecord(arrival, repeat);

    const claim = dry ? null : arrival.claim;
    if (stale && onlyEnters(arrival.message)) {
      return this.toRecord(arrival, { state: 'refused', reason: 'stale', message: stale.message, claim });
    }

    let barred = stale ?? this.refuseEntryOf(arrival.message);
    if (counter) {
      const { quota } = this.hook;
      const count = this.used[counter] + this.spent[counter];
      const limit = dry || onlyEnters(arrival.message) ? quota : exitCeiling(this.hook);
      if (count >= limit && !this.actsOnOpenLane(arrival)) return { over: counter, limit };
      if (counter === 'entry' && count >= quota) barred = overQuota(quota);
      this.spent[counter]++;
    }
    const switched = statusAfter(arrival.message);
    if (switched && !dry) this.status = switched;
    const suspended = this.hook.suspension ? SUSPENDED : undefined;
    const message = barred?.message ?? (switched && !dry ? (suspended?.message ?? SWITCHED[switched]) : arrival.note);
    const { alert } = this.toRecord(arrival, { state: dry ? 'test' : 'accepted', message, claim });
    const job = {
      hook: this.hook.id,
      message: arrival.message,
      firing: { ...arrival.firing, id: alert.id },
      enterByMs: arrival.enterByMs,
      ...(arrival.maxMove && { maxMove: arrival.maxMove }),
      ...(barred && { barred }),
      ...(dry && { dry }),
      ...(suspended && { tightensOnly: suspended }),
    };
    return { alert, deliveries: fanOut(job, arrival.targets, this.nextId) };
  }

  /** Whether it closes or changes something that the hook holds. */
  private actsOnOpenLane({ dry, message }: UsableAlert): boolean {
    const { tag, ticker } = scopeOf(message);
    const isAbout = (lane: Lane) =>
      overlap(tag, lane.tag) && [lane.symbol, ...lane.chartNames].some((name) => overlap(ticker, laneTicker(name)));
    return !dry && !onlyEnters(message) && !isSwitch(message) && this.open.some(isAbout);
  }

  private refuseEntryOf(message: Message): Verdict | undefined {
    if (!mayEnter(message)) return undefined;
    if (this.hook.suspension) return SUSPENDED;
    return this.status === 'halted' ? HALTED : refuseUnreadable(message);
  }

  private findRepeat({ claim, takesEventId, digest, message, receivedMs }: UsableAlert): AlertFinding | undefined {
    if (claim) {
      const holder = this.earlier.find((alert) => alert.claim === claim);
      if (!holder) return undefined;
      const found = { state: 'refused', originalId: holder.id } as const;
      return holder.digest === digest
        ? { ...found, reason: 'duplicate', message: `It repeats ${holder.id}, which has the same event_id.` }
        : { ...found, reason: 'conflict', message: `${holder.id} has this event_id and another message. ${OWN_ID}` };
    }

    const scope = scopeOf(message);
    const windowS = this.hook.repeatWindowS;
    const last = this.earlier.find(
      ({ state, tag, ticker }) => state === 'accepted' && overlap(tag, scope.tag) && overlap(ticker, scope.ticker),
    );
    if (windowS === 0 || last?.digest !== digest || Math.abs(receivedMs - last.receivedAt.getTime()) > windowS * 1000) {
      return undefined;
    }
    const cure = `If both were meant, lower the hook's repeatWindowS: 0 lets every repeat through.${takesEventId ? ` Better still: ${OWN_ID}` : ''}`;
    const why = `It is the same as ${last.id}, which came within ${windowS} s before it. ${cure}`;
    return { state: 'refused', reason: 'duplicate', originalId: last.id, message: why };
  }

  private toRecord(arrival: UsableAlert | UnusableAlert, finding: AlertFinding): RecordedAlert {
    const { source, raw, message: parsed = null } = arrival;
    const { state, reason = null, message = null, claim = null, originalId = null } = finding;
    const alert: Alert = {
      id: this.nextId('alr'),
      hookId: this.hook.id,
      source,
      state,
      reason,
      message,
      claim,
      originalId,
      raw,
      parsed,
      ...(parsed ? scopeOf(parsed) : { tag: null, ticker: null }),
      digest: 'digest' in arrival ? arrival.digest : null,
      receivedAt: new Date(arrival.receivedMs),
    };
    this.earlier.unshift(alert);
    return { alert, deliveries: [] };
  }
}

const OWN_ID = 'Give each firing an event_id of its own.';

const HALTED = verdict(
  'halted',
  'An eaoff alert has halted the hook, so nothing is opened until eaon or until it is resumed. Closing goes ahead.',
);
const SUSPENDED = verdict(
  'suspended',
  'The hook is suspended, so it adds no risk until a person gives it a new URL or keeps this one. Closing goes ahead.',
);

const SWITCHED = {
  halted: 'The hook is halted: it opens nothing until eaon or until it is resumed. Exits go on.',
  active: 'The hook opens positions again.',
};

function statusAfter(message: Message): keyof typeof SWITCHED | undefined {
  if (message.action === 'resume') return 'active';
  return message.action === 'halt' || (message.action === 'close_all' && message.halts) ? 'halted' : undefined;
}

/** A halt or a resume is always logged, or the one after it could pass for a repeat of the one before. */
export function doesNothing({ alert: { state, parsed }, deliveries }: RecordedAlert): boolean {
  const switches = state === 'accepted' && parsed !== null && isSwitch(parsed);
  return !switches && deliveries.every(({ dueAt }) => dueAt === null);
}

export function exitCeiling({ quota }: Hook): number {
  return Math.max(MIN_EXIT_CEILING, quota * 10);
}

function overQuota(quota: number): Verdict {
  return verdict(
    'quota',
    `The hook has had its ${quota} entries this minute, so nothing is opened. Closing goes ahead.`,
  );
}
