import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Logger } from 'pino';
import { WebSocketServer, type WebSocket } from 'ws';
import { MAX_FRAME_BYTES } from '../../protocol/methods.js';
import { checkHandshake, formatRejection, NOT_A_WEBSOCKET } from './handshake.js';

const HANDSHAKE_TIMEOUT_MS = 10_000;

export interface Certificate {
  /** Both in PEM. */
  cert: string;
  key: string;
}

interface ListenOptions {
  bind: string;
  port: number;
  secret: string;
  /** Without one there is no TLS. */
  certificate: Certificate | undefined;
  log: Logger;
}

interface Listener {
  port: number;
  /** Takes no more connections, lets `farewell` close the gateways', and cuts whatever is left. */
  close(farewell: () => Promise<void>): Promise<void>;
}

/** Hands over each WebSocket that has shown the secret and the protocol version, with the stream that it writes to. */
export async function listen(
  options: ListenOptions,
  onGateway: (socket: WebSocket, stream: Duplex) => void,
): Promise<Listener> {
  const { certificate, log } = options;
  const server: http.Server = certificate
    ? https.createServer({ ...certificate, handshakeTimeout: HANDSHAKE_TIMEOUT_MS })
    : http.createServer();
  const upgrader = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: MAX_FRAME_BYTES });
  const connections = new Set<Socket>();

  // `ws` lifts this limit from the sockets that it takes over.
  server.timeout = HANDSHAKE_TIMEOUT_MS;
  server.on('connection', (socket) => {
    connections.add(socket.once('close', () => connections.delete(socket)));
  });
  server.on('request', (_request, response) => {
    response.writeHead(NOT_A_WEBSOCKET.status, { 'Content-Type': 'application/json', Connection: 'close' });
    response.end(JSON.stringify(NOT_A_WEBSOCKET.body));
  });
  server.on('upgrade', (request, socket, head) => {
    const from = request.socket.remoteAddress;
    const rejection = checkHandshake(request.headers, options.secret);
    if (rejection) {
      log.warn({ from, reason: rejection.body.error }, 'Turned a connection away');
      socket.on('error', () => socket.destroy()).end(formatRejection(rejection), () => socket.destroy());
    } else {
      log.info({ from }, 'A gateway connected');
      upgrader.handleUpgrade(request, socket, head, (upgraded) => onGateway(upgraded, socket));
    }
  });

  await once(server.listen(options.port, options.bind), 'listening');
  server.on('error', (err) => {
    log.error({ err }, 'Could not accept a connection');
  });

  return {
    port: (server.address() as AddressInfo).port,
    async close(farewell) {
      const closed = new Promise((resolve) => server.close(resolve));
      upgrader.close();
      await farewell();
      for (const socket of connections) socket.destroy();
      await closed;
    },
  };
}
