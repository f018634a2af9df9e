import { Injectable } from '@nestjs/common';
import type { Account } from '../../accounts/account.entity.js';
import type { PulledOrder } from '../../orders/pulled/pulled-order.entity.js';
import { filledLots, retcodeOf } from '../../orders/requests/outcome.js';
import { REFUSAL_MESSAGES } from '../../orders/requests/request-messages.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { Notices, type NewNotice } from '../../platform/notices.js';
import { sha256 } from '../../platform/secrets.js';
import { describeBreach } from '../../trading/breach-wording.js';
import { sum } from '../../trading/grid.js';
import type { Order, Position } from '../../trading/records.js';
import { retcodeName } from '../../trading/retcodes.js';
import { plainName, type WindowRule } from '../../trading/vocabulary.js';
import { counted } from '../../wording/for-person.js';
import type { ClosedWindow } from '../closed-window.js';
import { isWeekend } from './treatment.js';

/** An event's title is left out, since it is text from outside and a model reads notices. */
const OCCASIONS: Record<WindowRule, string> = {
  news: 'for the news',
  blackouts: 'for a blackout',
  trading_hours: 'for the end of the trading hours',
  flatten_before_weekend: 'for the weekend',
};

const CAUSES = {
  late: 'Fillgate or the terminal was away when it was due back.',
  expired: 'It expired meanwhile.',
  passed: 'The price has passed it.',
  replaced: 'An order like it has been placed in MT5 since, and takes its place.',
  unread: "The terminal has not shown the account's orders, so it may have been placed again in MT5.",
  no_price: 'The symbol has had no price.',
  revoked: 'The key or app that placed it may no longer trade this account.',
  unproven: "The broker's records do not show that it was Fillgate's cancel that removed it.",
  restored: 'The database was restored from a backup of that time. Look in MT5 whether it is there.',
};
export type Cause = keyof typeof CAUSES;

const described = ({ type, volume_current: lots, symbol, price_open: price }: Order) =>
  `The ${(type ?? 'pending').replaceAll('_', ' ')} order for ${lots} lots of ${plainName(symbol)} at ${price}`;

function whyRefused(request: StoredRequest): string {
  const { stage, result } = request;
  if (result?.kind === 'breach') return describeBreach(result);
  if (result?.kind === 'refusal') return REFUSAL_MESSAGES[result.reason];
  if (stage === 'rejected') return `The broker rejected it with ${retcodeName(retcodeOf(request) ?? 0)}.`;
  return "It was sent once more, and the broker's records do not show it as placed. Look in MT5 whether it is there.";
}

/** Tells an account's owner what a closed window did to their trades, and what it could not do. Each is told once. */
@Injectable()
export class WindowNotices {
  constructor(private readonly notices: Notices) {}

  /** `done` are the closes and cancels that have gone through for the window, oldest first. */
  async swept(account: Account, { rule }: ClosedWindow, done: readonly StoredRequest[]): Promise<void> {
    const last = done.at(-1);
    if (!last) return;
    const closes = done.filter(({ intent }) => intent.kind === 'close');
    const lotsOn = (symbol: string) => sum(closes.filter((close) => close.symbol === symbol).map(filledLots));
    const closed = [...new Set(closes.map(({ symbol }) => symbol))].map(
      (symbol) => `${lotsOn(symbol)} lots of ${plainName(symbol)}`,
    );
    const cancelled = done.length - closes.length;
    const parts = [
      closed.length > 0 && `closed ${closed.join(', ')}`,
      cancelled > 0 && `cancelled ${counted(cancelled, 'pending order')}`,
    ];
    await this.tell(account, {
      kind: 'closed_for_window',
      subject: last.id,
      message: `Fillgate has ${parts.filter(Boolean).join(' and ')} ${OCCASIONS[rule]}.`,
      facts: {},
    });
  }

  notClosed(account: Account, window: ClosedWindow, { id, symbol }: StoredRequest): Promise<void> {
    return this.tell(account, {
      kind: 'sweep_held_up',
      subject: isWeekend(window) ? `${account.id}:${window.fromMs}` : subjectOf(account, window, 'close', symbol),
      message: `Not everything on ${plainName(symbol)} could be closed ${OCCASIONS[window.rule]}, and Fillgate keeps trying.`,
      facts: { request: id, symbol, reason: isWeekend(window) ? 'weekend_close' : 'closed_window' },
    });
  }

  notPulled(account: Account, window: ClosedWindow, order: Order, cancel: StoredRequest): Promise<void> {
    return this.tell(account, {
      kind: 'sweep_held_up',
      subject: subjectOf(account, window, 'pull', order.ticket),
      message: `${described(order)} could not be taken off ${OCCASIONS[window.rule]}, and may fill. Fillgate keeps trying.`,
      facts: { request: cancel.id, symbol: order.symbol, reason: 'closed_window' },
    });
  }

  leftOpen(account: Account, window: ClosedWindow, { symbol }: Position): Promise<void> {
    return this.tell(account, {
      kind: 'sweep_held_up',
      subject: subjectOf(account, window, 'open', symbol),
      message:
        `A position on ${plainName(symbol)} is open in a news window. Fillgate leaves it open, since a firm may ` +
        'count a close in the window as a breach. You can still close it yourself.',
      facts: { symbol, reason: 'closed_window' },
    });
  }

  /** `why` is the request that failed to put it back, or the reason why none was made. */
  notPutBack(account: Account, pulled: PulledOrder, why: Cause | StoredRequest): Promise<void> {
    const { terms, ticket, closedBy } = pulled;
    const [cause, request] = typeof why === 'string' ? [CAUSES[why]] : [whyRefused(why), why.id];
    return this.tell(account, {
      kind: 'order_not_put_back',
      subject: `${account.id}:${ticket}`,
      message: `${described(terms)} was taken off ${OCCASIONS[closedBy]}, and Fillgate will not put it back. ${cause}`,
      facts: { symbol: terms.symbol, request },
    });
  }

  private tell({ id, workspaceId }: Account, notice: Omit<NewNotice, 'workspaceId' | 'accountId'>): Promise<void> {
    return this.notices.tell({ workspaceId, accountId: id, ...notice });
  }
}

function subjectOf({ id }: Account, { fromMs }: ClosedWindow, ...about: string[]): string {
  return sha256(JSON.stringify([id, fromMs, ...about]));
}
