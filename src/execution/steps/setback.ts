/** What a request that did not succeed means for its delivery. */
import { retcodeOf } from '../../orders/requests/outcome.js';
import { REFUSAL_MESSAGES } from '../../orders/requests/request-messages.js';
import type { StoredRequest } from '../../orders/requests/request.entity.js';
import { describeBreach } from '../../trading/breach-wording.js';
import { RETCODE, refusalAdvice, retcodeName } from '../../trading/retcodes.js';
import { verdict, type DeliveryReason, type Verdict } from '../instructions/reasons.js';

const REASONS = new Map<number, DeliveryReason>([
  [RETCODE.MARKET_CLOSED, 'market_closed'],
  [RETCODE.FROZEN, 'frozen'],
  [RETCODE.NO_MONEY, 'no_margin'],
  [RETCODE.INVALID_STOPS, 'invalid_stops'],
  [RETCODE.INVALID_PRICE, 'invalid_entry'],
  [RETCODE.INVALID_EXPIRATION, 'invalid_entry'],
  [RETCODE.PRICE_OFF, 'no_price'],
]);

const OWN_REASONS = ['kill_switch_engaged', 'entries_held', 'voided'] as const;
const PRICE_MOVED: readonly number[] = [RETCODE.REQUOTE, RETCODE.PRICE_CHANGED, RETCODE.PRICE_OFF];

/** Such advice is for whoever calls the API. A delivery has no caller, and does its own retrying. */
export function withoutCallToRetry(text: string): string {
  return text.replace(/ (?:Try again|Read it again|Slow down)[^.]*\./g, '');
}

export function setbackOf(request: StoredRequest): Verdict {
  const { result, stage } = request;
  if (result?.kind === 'breach') return verdict('limit_exceeded', `Nothing was sent. ${describeBreach(result)}`);
  if (result?.kind === 'refusal') {
    if (result.reason === 'order_pulled') return verdict('limit_exceeded', REFUSAL_MESSAGES.order_pulled);
    const otherwise = result.reason === 'credential_revoked' ? 'target_disabled' : 'not_sent';
    const reason = OWN_REASONS.find((own) => own === result.reason) ?? otherwise;
    return verdict(reason, `Nothing was sent. ${REFUSAL_MESSAGES[result.reason]}`);
  }
  const retcode = stage === 'rejected' ? retcodeOf(request) : undefined;
  if (retcode !== undefined) {
    const text = `The broker rejected it with ${retcodeName(retcode)}. ${refusalAdvice(retcode) ?? ''}`;
    return verdict(REASONS.get(retcode) ?? 'rejected', withoutCallToRetry(text).trim());
  }
  if (stage === 'not_executed') return verdict('not_executed', "The broker's records show that it did not execute.");
  if (stage === 'presumed') return verdict('not_executed', 'It left no trace, and is presumed not to have executed.');
  return verdict('unresolved', "It may or may not have executed. The broker's records will settle it.");
}

/** A definite refusal that the next moment may not repeat: the only kind after which an entry is tried again. */
export function isPassingRefusal(request: StoredRequest): boolean {
  return request.stage === 'rejected' && PRICE_MOVED.includes(retcodeOf(request) ?? 0);
}
