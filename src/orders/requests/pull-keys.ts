/** The idempotency keys of the requests that take a pending order off for a closed window, and put it back. */
import type { Ticket } from '../../trading/records.js';
import type { StoredRequest } from './request.entity.js';

type Keyed = Pick<StoredRequest, 'idempotencyKey'>;

const PULL = 'fg:pull:';
export const PUT_BACK = 'fg:back:';

const numbered = (attempt: number) => String(attempt).padStart(6, '0');

export const pullKeys = (ticket: Ticket) => `${PULL}${ticket}:`;
export const pullKey = (ticket: Ticket, attempt: number) => pullKeys(ticket) + numbered(attempt);
export const putBackKey = ({ ticket, attempt }: { ticket: Ticket; attempt: number }) =>
  `${PUT_BACK}${ticket}:${numbered(attempt)}`;

export const attemptOf = ({ idempotencyKey }: Keyed) => Number(idempotencyKey?.split(':').at(-1));
export const isPull = ({ idempotencyKey }: Keyed) => idempotencyKey?.startsWith(PULL) === true;

/** The old ticket of the order that this request puts back, if it does. Such a request is not a new entry. */
export function putsBack({ idempotencyKey: key }: Keyed): Ticket | undefined {
  return key?.startsWith(PUT_BACK) ? key.split(':')[2] : undefined;
}
