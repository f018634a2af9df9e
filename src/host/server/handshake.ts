import { createHash, timingSafeEqual } from 'node:crypto';
import { STATUS_CODES, type IncomingHttpHeaders } from 'node:http';
import { PROTOCOL_HEADER, PROTOCOL_VERSION } from '../../protocol/methods.js';

interface Rejection {
  status: 401 | 426;
  body: { error: string; message: string; protocol?: number };
}

export const NOT_A_WEBSOCKET: Rejection = {
  status: 426,
  body: { error: 'websocket_required', message: 'This is a Fillgate terminal host. Only a gateway can talk to it.' },
};

/** The secret comes first, so that a stranger learns nothing about the version. */
export function checkHandshake(headers: IncomingHttpHeaders, secret: string): Rejection | undefined {
  if (headers.upgrade?.toLowerCase() !== 'websocket') return NOT_A_WEBSOCKET;
  // Digests have one length, which a comparison in constant time needs.
  if (!timingSafeEqual(digest(headers.authorization ?? ''), digest(`Bearer ${secret}`))) {
    const message = 'The secret is wrong. Pair again with the string that this host prints when it starts.';
    return { status: 401, body: { error: 'wrong_secret', message } };
  }
  if (headers[PROTOCOL_HEADER] !== String(PROTOCOL_VERSION)) {
    const message = `This host speaks protocol ${PROTOCOL_VERSION}. Run the same release of Fillgate on host and gateway.`;
    return { status: 426, body: { error: 'wrong_protocol', message, protocol: PROTOCOL_VERSION } };
  }
  return undefined;
}

/** An upgrade request comes with a bare socket, so the response is written by hand. */
export function formatRejection({ status, body }: Rejection): string {
  const json = JSON.stringify(body);
  return [
    `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`,
    'Connection: close',
    'Content-Type: application/json',
    `Content-Length: ${Buffer.byteLength(json)}`,
    '',
    json,
  ].join('\r\n');
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
