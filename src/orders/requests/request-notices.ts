/** How a notice names a request: by what it was to do. Pure. */
import type { NoticeKind } from '../../platform/notice.entity.js';
import type { NewNotice } from '../../platform/notices.js';
import { plainName } from '../../trading/vocabulary.js';
import type { StoredRequest } from './request.entity.js';

export function noticeAbout(request: StoredRequest, kind: NoticeKind, message: string, reason?: string): NewNotice {
  const { id, workspaceId, accountId, symbol } = request;
  return { workspaceId, accountId, kind, subject: id, message, facts: { request: id, symbol, reason } };
}

/** Such as "An order to buy 0.1 lots of EURUSD", to begin a sentence with. */
export function tradeOf({ intent }: StoredRequest): string {
  const symbol = plainName(intent.symbol);
  switch (intent.kind) {
    case 'place':
      return intent.type === 'buy' || intent.type === 'sell'
        ? `An order to ${intent.type} ${intent.volume} lots of ${symbol}`
        : `A ${intent.type.replaceAll('_', ' ')} order for ${intent.volume} lots of ${symbol}`;
    case 'modify':
      return `A change to a pending order on ${symbol}`;
    case 'cancel':
      return `A cancellation of a pending order on ${symbol}`;
    case 'levels':
      return `A change to the stop loss or take profit of a position on ${symbol}`;
    case 'close':
      return `A close of ${intent.volume} lots of ${symbol}`;
    case 'close_by':
      return `A close of two ${symbol} positions against each other`;
  }
}

/** What a person is asked to approve. */
export function askedFor(request: StoredRequest): string {
  const { intent, approval } = request;
  const what = `${approval?.side ?? ''} ${approval?.lots ?? 0} lots of ${plainName(intent.symbol)}`;
  if (intent.kind === 'levels') return `${intent.sl ? 'Widening' : 'Removing'} the stop loss of a position (${what})`;
  if (intent.kind !== 'modify') return tradeOf(request);
  const [from, to] = [approval?.before?.sl ?? 0, approval?.sl ?? 0];
  return `A change to a pending order to ${what}${from === to ? '' : ` (stop loss from ${from || 'none'} to ${to || 'none'})`}`;
}

export function unknownOutcome(request: StoredRequest): string {
  const next = request.candidates?.length
    ? 'An order at the broker looks like it, and a person has to settle it.'
    : "Fillgate is looking for it in the broker's records.";
  return `${tradeOf(request)} may or may not have executed. Do not send it again. ${next}`;
}
