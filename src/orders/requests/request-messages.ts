/**
 * The `message` of a request: what its state means and what to do next. It never quotes the broker, because an AI model
 * will read it.
 */
import { describeBreach } from '../../trading/breach-wording.js';
import { NO_TICKET } from '../../trading/records.js';
import { refusalAdvice, retcodeName } from '../../trading/retcodes.js';
import type { StoredRequest, NotSentReason } from './request.entity.js';

export const REFUSAL_MESSAGES: Record<NotSentReason, string> = {
  expired: 'It could not be handed to the terminal in time.',
  kill_switch_engaged: 'The kill switch was engaged while it waited.',
  entries_held: 'Entries are held since the database was restored.',
  host_restarted: 'The terminal host restarted just as it was handed over.',
  withdrawn: 'Its hand-over was interrupted, and the terminal host confirms that it never went out.',
  busy: 'The terminal has too many requests waiting.',
  account_not_connected: "The account's terminal was not connected.",
  no_such_position: 'The position was already gone.',
  no_such_order: 'The pending order was already gone.',
  no_price: 'The symbol had no price.',
  bad_command: 'The terminal refused one of its values, such as a negative expiration.',
  trading_disabled: "Algo trading or the Python API is off in the terminal. The account's status says what to do.",
  journal_unwritable: "The terminal host's disk is full or failing, so it could not write its journal.",
  terminal_error: 'The terminal could not be read just before the send.',
  symbol_busy: 'An earlier request on its position or symbol was unresolved.',
  position_changed:
    'The position changed while this waited behind an unclear close, so it would no longer close all of it.',
  declined: 'A person declined it.',
  credential_revoked: 'The key or app that asked for it lost the right to do so while it waited.',
  not_approved: 'Nobody approved it in time.',
  order_pulled:
    'The order is off the broker for a closed window, and comes back as it was. Until then it can be cancelled, but not changed.',
  voided: 'An exit for its lane came while it waited.',
};

const NEW_KEY = 'To try again, use a new idempotency key.';
const DO_NOT_RESEND =
  'Do not send it again. Read it with get_request until it settles, since a new key would trade twice.';

export function messageFor(request: StoredRequest): string {
  const { stage, result } = request;
  const answer = result?.kind === 'answer' ? result : undefined;
  switch (stage) {
    case 'awaiting':
      return `It waits for a person to approve it. Give them the link in the field \`approval_url\`. ${DO_NOT_RESEND}`;
    case 'queued':
    case 'sending':
      if (request.notBefore && stage === 'queued')
        return `An earlier close of this position is unclear. If the position is still open at ${request.notBefore.toISOString()}, this one is sent. ${DO_NOT_RESEND}`;
      return `It is stored and on its way, with no answer yet. ${DO_NOT_RESEND}`;
    case 'unknown': {
      const cause = answer ? `MT5 answered ${retcodeName(answer.retcode)}, which proves nothing` : 'No answer came';
      const next = request.candidates?.length
        ? "Some of the broker's orders look like it, and a person has to settle it. The field `candidates` lists them."
        : "The broker's history will settle it.";
      return `${cause}: it may or may not have executed. ${next} ${DO_NOT_RESEND}`;
    }
    case 'accepted':
      return `The broker accepted the order, but it has not been seen to fill. ${DO_NOT_RESEND}`;
    case 'completed':
    case 'placed':
      return successOf(request);
    case 'partial': {
      const share = answer?.volume && request.sent ? `${answer.volume} of ${request.sent.volume}` : 'some of the';
      return `Only ${share} lots were filled. This request does not send the rest.${stopThatStands(request)}`;
    }
    case 'rejected':
      return `MT5 rejected it, and nothing was traded. ${answer?.advice ?? refusalAdvice(answer?.retcode ?? 0) ?? ''} ${NEW_KEY}`;
    case 'not_sent':
      if (result?.kind === 'breach')
        return `Nothing was sent to the broker. ${describeBreach(result)} ${result.advice ?? ''}`.trimEnd();
      return `Nothing was sent to the broker. ${result?.kind === 'refusal' ? REFUSAL_MESSAGES[result.reason] : ''} ${NEW_KEY}`;
    case 'executed':
      if (result?.kind === 'by_hand') return 'A person found that it executed.';
      return `The broker's records show that it executed. ${successOf(request)}`;
    case 'not_executed':
      return `The broker's records show that it did not execute. ${NEW_KEY}`;
    case 'presumed':
      if (result?.kind === 'by_hand') return `A person found that it did not execute. ${NEW_KEY}`;
      return `The broker's records have shown no trace of it, so it is presumed, not proven, not to have executed. ${NEW_KEY}`;
  }
}

function successOf(request: StoredRequest): string {
  const { intent, result, sent } = request;
  const dealt = result && 'volume' in result ? result : undefined;
  const lots = dealt?.volume ? `${dealt.volume} lots` : 'it';
  const terms = `${lots}${dealt?.price ? ` at ${dealt.price}` : ''}`;
  switch (intent.kind) {
    case 'place':
      if (intent.type === 'buy' || intent.type === 'sell')
        return `${intent.type === 'buy' ? 'Bought' : 'Sold'} ${terms}.${stopThatStands(request)}`;
      return `The pending order was placed${dealt && dealt.order !== NO_TICKET ? ` as ticket ${dealt.order}` : ''}.${stopThatStands(request)}`;
    case 'modify':
      return `The pending order was changed.${intent.sl === undefined ? '' : stopThatStands(request)}`;
    case 'cancel':
      return request.handedAt
        ? 'The pending order was cancelled.'
        : 'The pending order was cancelled. It was off the broker for a closed window, and will not be put back.';
    case 'levels':
      if (!sent) return 'The levels were set.';
      return `The stop loss is ${sent.sl || 'off'} and the take profit ${sent.tp || 'off'}.${(intent.sl ?? sent.sl) === sent.sl ? '' : ' The stop had been tightened meanwhile, and was not moved back.'}`;
    case 'close':
      return request.repair
        ? `It filled late, when the position had gone, and opened the other side, which Fillgate ${request.repairing ? 'is closing' : 'has closed'}.`
        : `Closed ${terms}.`;
    case 'close_by':
      return 'The two positions were closed against each other.';
  }
}

/** A sentence about the stop loss that is in force. Empty if that is simply the one that the order named. */
export function stopThatStands({ intent, sent, result, repair, repairing }: StoredRequest): string {
  if (!sent || (intent.kind !== 'place' && intent.kind !== 'modify')) return '';
  if (sent.action === 'deal' && repair?.kind === 'close')
    return ` Its stop loss could not be set, so the position ${repairing ? 'is being' : 'was'} closed again.`;
  if (sent.action === 'deal' && repair?.kind === 'set_levels' && repair.sl)
    return ` The broker takes no stop loss on an order, so it ${repairing ? 'is being' : 'was'} set at ${repair.sl} after the fill.`;
  if (!sent.sl) return '';
  if (intent.sl && intent.sl !== sent.sl)
    return ` The position's stop loss of ${sent.sl} stands, since an add never widens it.`;
  const isAdd = sent.action === 'deal' && result && 'position' in result && result.position !== result.order;
  if (isAdd) return ` The position's stop loss is ${sent.sl}.`;
  return intent.sl ? '' : ` Its stop loss is ${sent.sl}.`;
}
