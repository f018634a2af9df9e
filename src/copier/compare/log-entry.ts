/** Turns a copier's events and their deliveries into the lines of its log. Pure. */
import type { Delivery } from '../../execution/deliveries/delivery.entity.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { wireTicket } from '../../platform/api/fields.js';
import { NO_TICKET } from '../../trading/records.js';
import { counted } from '../../wording/for-person.js';
import type { CopyEvent, Skip } from '../leader/copy-event.entity.js';
import type { CopyLogEntry } from './copy-log.dto.js';
import { NO_FILL, outcomeOf, type Outcome } from './copy-outcome.js';
import { WHY_EXCLUDED, WHY_SKIPPED, levelsInWords, traded } from './sentences.js';

export interface LogFacts {
  /** By position, oldest first: its entries and its end. */
  history: ReadonlyMap<string, readonly CopyEvent[]>;
  /** By event. */
  deliveries: ReadonlyMap<string, readonly Delivery[]>;
  requests: ReadonlyMap<string, StoredRequest>;
  /** By account. A removed account has none. */
  names: ReadonlyMap<string, string>;
  /** Only this follower's outcomes are wanted. */
  only?: string;
  /** The most outcomes in a line. */
  maxCopies?: number;
}

const SKIPPED: Record<Skip, Pick<Outcome, 'state' | 'reason'>> = {
  before_start: { state: 'nothing_to_do', reason: null },
  paused: { state: 'refused', reason: 'target_disabled' },
  awaits_stop: { state: 'queued', reason: null },
  too_many: { state: 'refused', reason: 'too_many_positions' },
};

const NEVER_OFFERED: Outcome = {
  state: 'refused',
  reason: 'voided',
  message: 'The follower needed a stop loss, and the leader closed the position before it had set one.',
  ...NO_FILL,
  requests: [],
};

export function logEntry(event: CopyEvent, facts: LogFacts): CopyLogEntry {
  const { id, kind, madeAt } = event;
  const { identifier, symbol, side, lots, price = null, excluded, skips = {} } = event.facts;
  // A lane is also told of an add that is not to be copied, which is no outcome of that trade.
  const told = excluded ? [] : (facts.deliveries.get(id) ?? []).map(({ accountId }) => accountId);
  const all = [...new Set([...told, ...Object.keys(skips)])]
    .filter((account) => (facts.only ?? account) === account)
    .flatMap((account) => {
      const outcome = outcomeOn(account, event, facts);
      return outcome ? { account, name: facts.names.get(account) ?? null, ...outcome } : [];
    });
  const missedFirst = all.toSorted((a, b) => Number(a.state === 'done') - Number(b.state === 'done'));
  const shown = new Set(missedFirst.slice(0, facts.maxCopies));
  const [copies, more] = [all.filter((copy) => shown.has(copy)), all.length - shown.size];
  const position = identifier === NO_TICKET ? null : wireTicket(identifier);
  const skipped = excluded ? WHY_EXCLUDED[excluded] : null;
  const summary = summaryOf(event);
  return { id, at: madeAt.toISOString(), kind, summary, position, symbol, side, lots, price, skipped, copies, more };
}

/** The event that offered the same entry to a follower that had waited for a stop loss. */
function repeatFor(account: string, event: CopyEvent, facts: Pick<LogFacts, 'history' | 'deliveries'>) {
  const isAbout = ({ id, facts: { skips = {} } }: CopyEvent) =>
    account in skips || facts.deliveries.get(id)?.some(({ accountId }) => accountId === account);
  return facts.history.get(event.positionId)?.find((later) => repeats(later, event) && isAbout(later));
}

export function repeats({ positionId, kind, madeAt, facts }: CopyEvent, event: CopyEvent): boolean {
  const isSameFill = facts.lots === event.facts.lots && madeAt.getTime() === event.madeAt.getTime();
  return facts.afterWait === true && positionId === event.positionId && kind === event.kind && isSameFill;
}

function outcomeOn(account: string, event: CopyEvent, facts: LogFacts): Outcome | undefined {
  const history = facts.history.get(event.positionId) ?? [];
  const deliveryOf = ({ id }: CopyEvent) => facts.deliveries.get(id)?.find(({ accountId }) => accountId === account);
  const skip = event.facts.skips?.[account];
  if (skip === 'awaits_stop' && !event.facts.afterWait) {
    const repeat = repeatFor(account, event, facts);
    if (repeat) return outcomeOn(account, repeat, facts);
    if (history.some(({ kind }) => kind === 'close')) return NEVER_OFFERED;
  }
  if (skip) return { ...SKIPPED[skip], message: WHY_SKIPPED[skip], ...NO_FILL, requests: [] };

  const delivery = deliveryOf(event);
  if (!delivery) return undefined;
  const requests = delivery.progress.requests.flatMap((id) => facts.requests.get(id) ?? []);
  // Only an entry's delivery knows the size of a pip, so a close goes by its position's.
  const entry = [delivery, ...history.map(deliveryOf)].find((each) => each?.progress.entry)?.progress.entry;
  return outcomeOf(event, delivery, requests, entry?.lane.pipSize);
}

function summaryOf({ kind, facts }: CopyEvent): string {
  const { symbol, side, lots, price } = facts;
  const [at, position] = [price ? ` at ${price}` : '', `${symbol} ${side}`];
  switch (kind) {
    case 'open':
      return `The leader ${traded(side, lots, symbol)}${at}.`;
    case 'add':
      return `The leader added ${counted(lots, 'lot')} to its ${position}${at}.`;
    case 'reduce':
      return `The leader closed ${counted(lots, 'lot')} of its ${position}${at}, and kept the rest.`;
    case 'close':
      return `The leader closed its ${position} of ${counted(lots, 'lot')}${at}.`;
    case 'levels':
      return `The leader's ${position} now has ${levelsInWords(facts)}.`;
    case 'align':
      if (facts.identifier === NO_TICKET)
        return `A copy of ${symbol} that had outlived the leader's position was to be closed.`;
      return `Followers were to be brought into line with the leader's ${position} of ${counted(lots, 'lot')}.`;
    case 'ending':
      return `The copies of the leader's ${position} were to be closed, as their copying had been ended.`;
  }
}
