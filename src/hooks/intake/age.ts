import type { Firing } from '../../execution/instructions/firing.js';
import { mayEnter } from '../../execution/instructions/instruction.js';
import { verdict, type Verdict } from '../../execution/instructions/reasons.js';
import type { Message } from '../messages/message.js';

const MAX_AHEAD_MS = 60_000;

export interface Timing {
  firing: Omit<Firing, 'id'>;
  enterByMs: number;
  /** Why it is too old to open anything. Never set for an exit. */
  stale?: Verdict;
}

/** `field` is what the message's format calls its firing time. */
export function timingOf(message: Message, receivedMs: number, hookMaxAgeS: number, field = 'sent_at'): Timing {
  const limitS = ('maxAgeS' in message ? message.maxAgeS : undefined) ?? hookMaxAgeS;
  const ageMs = receivedMs - (message.sentAtMs ?? receivedMs);
  const isAhead = -ageMs > MAX_AHEAD_MS;
  const timing = {
    // A time in the future would put every alert until then out of order.
    firing: { receivedMs, sentAtMs: isAhead ? undefined : message.sentAtMs, src: message.src, seq: message.sourceSeq },
    enterByMs: receivedMs - Math.max(ageMs, 0) + limitS * 1000,
  };
  if (!mayEnter(message) || (!isAhead && ageMs <= limitS * 1000)) return timing;

  const seconds = Math.ceil(Math.abs(ageMs) / 1000);
  const why = isAhead
    ? `${field} is ${seconds} s ahead of the gateway's clock, so nothing is opened. Check its time zone, and both clocks.`
    : `It was ${seconds} s old on arrival and the limit is ${limitS} s, so nothing is opened. ` +
      `${field} should be {{timenow}}, not the bar's {{time}}. If it is, check the gateway's clock or raise the limit.`;
  return { ...timing, stale: verdict('stale', why) };
}
