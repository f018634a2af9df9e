/** Handing one trade to a host, and what can come of it. */
import { z } from 'zod';
import { EXPOSURES } from '../trading/exposure.js';
import { TradeIntent } from '../trading/intent.js';
import type { Position, Ticket, TradeRequest, TradeResult } from '../trading/records.js';
import type { Levels } from '../trading/stops.js';
import { AccountId } from './account.js';

export const RequestId = z.string().regex(/^req_[0-9a-z]{1,40}$/);

export const SendFrame = z.object({
  account: AccountId,
  request: RequestId,
  /** SHA-256 of the idempotency key, so that a key is sent once even if the gateway's record of it is lost. */
  keyHash: z.string().max(64).nullable(),
  /** What the call with that key asked for, as a hash. The host only keeps it, for a gateway that has lost its own. */
  fingerprint: z.string().max(64).optional(),
  /** The journal and the boot that the gateway recorded for this hand-over. Any other must refuse it. */
  journal: z.string(),
  boot: z.string(),
  exposure: z.enum(EXPOSURES),
  /** The account's kill-switch epoch. An entry from before the last one stored is refused. */
  epoch: z.int().nonnegative(),
  /** Epoch milliseconds on the host's clock. `order_send` is not called after it. */
  deadlineMs: z.number(),
  /** The same moment in the host's uptime, which holds if its clock is set back. Uptime alone stops while a machine sleeps. */
  deadlineUptimeMs: z.number(),
  /** How long to wait for `order_send` before giving it up. */
  timeoutMs: z.int().positive(),
  intent: TradeIntent,
});
export type SendFrame = z.infer<typeof SendFrame>;

export type Refusal =
  | 'host_restarted'
  | 'withdrawn'
  | 'expired'
  | 'kill_switch_engaged'
  | 'busy'
  | 'account_not_connected'
  | 'no_such_position'
  | 'no_such_order'
  | 'no_price'
  | 'bad_command'
  | 'trading_disabled'
  | 'journal_unwritable'
  | 'terminal_error';

/** How a position stood just before a close of it was sent. */
export type PositionMark = Pick<Position, 'volume' | 'time_update_msc'>;

interface Begun {
  sent: TradeRequest;
  /** For a close or close-by. */
  before?: PositionMark;
  /** For a pending order on a netting account: the levels of the position that it would add to. Zeros without one. */
  netted?: Levels;
  /** For a market order that went without its levels: those that it would have had, a netted position's included. */
  withheld?: Levels;
}

export type SendOutcome =
  /** MT5 answered. The retcode may still prove nothing. */
  | (Begun & {
      kind: 'answered';
      result: TradeResult;
      /** The ticket of the position that a fill opened or changed, where MT5's rules tell it; else '0'. */
      position: Ticket;
      /** For a close, or a fill on a netting account: the position list was seen to show it. */
      shown?: boolean;
    })
  /** The send began and no answer came, or ever will. */
  | (Begun & { kind: 'silent' })
  /** Proof that this request reached no broker, and never will. */
  | { kind: 'refused'; reason: Refusal };

/** What a journal holds of a request whose send began. */
export interface SentRequest extends Pick<SendFrame, 'request' | 'keyHash' | 'fingerprint'> {
  /** When its outcome was recorded, on the host's clock. */
  atMs: number;
  outcome: Exclude<SendOutcome, { kind: 'refused' }>;
}

export type InquiryAnswer =
  | SendOutcome
  /** The id is barred from now on. That proves it unsent only if this is the boot that it was handed to. */
  | { kind: 'never_seen'; boot: string };

/** Whether the position list has caught up with a close. */
export function showsChange(before: PositionMark, now: PositionMark | undefined): boolean {
  return now?.volume !== before.volume || now.time_update_msc !== before.time_update_msc;
}
