import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { connect, type TLSSocket } from 'node:tls';
import { WebSocket } from 'ws';
import { Clock } from '../clock/clock.js';
import { errorCode } from '../platform/log.js';
import { MAX_FRAME_BYTES, PROTOCOL_HEADER, PROTOCOL_VERSION } from '../protocol/methods.js';
import type { Pairing } from '../protocol/pairing.js';

const DIAL_TIMEOUT_MS = 4000;

const UPGRADE_REFUSALS: Record<number, string> = {
  401: 'The host refused the secret. Pair it again with the string that `fillgate host` prints.',
  426: `The host does not speak protocol version ${PROTOCOL_VERSION}. Run the same Fillgate release on both.`,
};

export interface Connection {
  socket: WebSocket;
  /** What the WebSocket writes to. */
  stream: Duplex;
}

/** Opens a WebSocket to a host, or throws an error that tells an operator why not. */
export async function dial({ url, secret, fingerprint }: Pairing): Promise<Connection> {
  const pinned = fingerprint === null ? undefined : await connectPinned(new URL(url), fingerprint);
  const socket = new WebSocket(url, {
    headers: { authorization: `Bearer ${secret}`, [PROTOCOL_HEADER]: String(PROTOCOL_VERSION) },
    handshakeTimeout: DIAL_TIMEOUT_MS,
    maxPayload: MAX_FRAME_BYTES,
    perMessageDeflate: false,
    ...(pinned && { createConnection: () => pinned }),
  });
  return new Promise((resolve, reject) => {
    socket.once('upgrade', ({ socket: stream }) => socket.once('open', () => resolve({ socket, stream })));
    socket.on('error', reject);
    socket.once('unexpected-response', (_request, { statusCode = 0 }) => {
      reject(new Error(UPGRADE_REFUSALS[statusCode] ?? `What answers there is no Fillgate host (HTTP ${statusCode}).`));
      socket.terminate();
    });
  });
}

/** The certificate is self-signed, so the pin stands in for an authority. It is checked before the secret is sent. */
async function connectPinned({ hostname, port }: URL, fingerprint: string): Promise<TLSSocket> {
  const socket = connect({
    host: hostname.replace(/^\[|]$/g, ''),
    port: Number(port || 443),
    rejectUnauthorized: false,
  });
  const giveUp = Clock.after(DIAL_TIMEOUT_MS, () =>
    socket.destroy(Object.assign(new Error('No answer'), { code: 'ETIMEDOUT' })),
  );
  await once(socket, 'secureConnect').finally(() => giveUp.cancel());

  if (socket.getPeerX509Certificate()?.fingerprint256.replaceAll(':', '').toLowerCase() === fingerprint) return socket;
  socket.destroy();
  throw new Error("The host's certificate is not the one it was paired with. If it was set up anew, pair it again.");
}

/** Why a host could not be reached, for an operator. */
export function describeProblem(error: unknown): string {
  const code = errorCode(error);
  if (code?.startsWith('ERR_SSL') || code === 'EPROTO') return 'What answers there does not speak TLS. Pair it again.';
  if (code)
    return `It does not answer (${code}). Check that \`fillgate host\` is running, its address, and the firewall.`;
  return error instanceof Error ? error.message : String(error);
}
