import { STATUS_CODES, type IncomingMessage, type Server } from 'node:http';
import { unescape } from 'node:querystring';
import type { Duplex } from 'node:stream';
import { Inject, Injectable } from '@nestjs/common';
import { WebSocketServer, type WebSocket } from 'ws';
import { EndpointDispatcher } from '../access/endpoint-dispatcher.js';
import { RateLimits } from '../access/rate-limits.js';
import { Authenticator, type Credential } from '../access/authenticator.js';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { Clock } from '../clock/clock.js';
import { toRefusal } from '../platform/api/refusal.js';
import { ApiError } from '../platform/errors.js';
import { Log } from '../platform/log.js';
import { grantOn } from '../platform/principal.js';
import { Recurring } from '../platform/scheduler/recurring.js';
import type { AccountStream } from './account-stream.js';
import { AccountStreams } from './account-streams.js';
import { OPEN_STREAM } from './stream.controller.js';
import type { Subscriber } from './subscriber.js';

const PATH = /^\/v1\/accounts\/([^/?]+)\/stream\/?(?:\?|$)/;
const MAX_FRAME_BYTES = 32 * 1024;
const MAX_SOCKETS = 10_000;
const MAX_SOCKETS_OF_A_CREDENTIAL = 2000;
const SECOND_MS = 1000;
const CLOSE_WAIT_MS = 1000;
const [GOING_AWAY, NOT_ALLOWED] = [1001, 1008];

export function asksForStream({ method, url = '', headers }: IncomingMessage): boolean {
  return method === 'GET' && PATH.test(url) && headers.upgrade?.toLowerCase() === 'websocket';
}

/** The sockets that one credential has open. */
interface CredentialSockets {
  credential: Credential;
  sockets: Map<Subscriber, AccountStream>;
}

/** Checks a socket's credential as a call's is checked, and closes the socket once the credential can read no more. */
@Injectable()
export class StreamServer {
  private readonly server = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES });
  private readonly credentials = new Map<string, CredentialSockets>();

  constructor(
    private readonly authenticator: Authenticator,
    private readonly rateLimits: RateLimits,
    private readonly dispatcher: EndpointDispatcher,
    private readonly accounts: AccountsService,
    private readonly streams: AccountStreams,
    @Inject(Log) private readonly log: Log,
  ) {}

  /** `http` must offer only the upgrades that `asksForStream`. Returns the function that ends every stream. */
  serveOn(http: Server): () => void {
    http.on('upgrade', (request, socket, head) => void this.upgrade(request, socket, head));
    return () => {
      this.server.close();
      for (const socket of this.server.clients) {
        socket.close(GOING_AWAY, 'The gateway is stopping.');
        Clock.after(CLOSE_WAIT_MS, () => socket.terminate()).unref();
      }
    };
  }

  private async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on('error', () => socket.destroy());
    try {
      const account = unescape(PATH.exec(request.url ?? '')?.[1] ?? '');
      const credential = this.authenticator.credentialOf(request);
      const caller = await this.authenticator.identify(credential);
      const { overLimit } = await this.rateLimits.count(caller.id);
      const { subject } = await this.dispatcher.admit(OPEN_STREAM, {
        caller,
        overLimit,
        via: 'rest',
        fields: { account },
      });
      const held = this.credentials.get(credential.secret)?.sockets.size ?? 0;
      if (this.server.clients.size >= MAX_SOCKETS || held >= MAX_SOCKETS_OF_A_CREDENTIAL) {
        throw new ApiError('engine_busy', 'Too many streams are open. Close some first.');
      }
      this.server.handleUpgrade(request, socket, head, (opened) => this.adopt(opened, credential, subject as Account));
    } catch (error) {
      await this.authenticator.throttleAnonymous('api');
      refuse(socket, toRefusal(error, this.log));
    }
  }

  private adopt(socket: WebSocket, credential: Credential, account: Account): void {
    const opened = this.credentials.get(credential.secret) ?? {
      credential,
      sockets: new Map<Subscriber, AccountStream>(),
    };
    const { stream, subscriber } = this.streams.join(account, socket);
    this.credentials.set(credential.secret, opened);
    opened.sockets.set(subscriber, stream);
    socket.once('close', () => {
      opened.sockets.delete(subscriber);
      if (opened.sockets.size === 0) this.credentials.delete(credential.secret);
    });
  }

  /** A task apart from the checks, so that figures keep coming while MySQL is away. */
  @Recurring({ name: "Sending the streams' figures", everyMs: SECOND_MS, roles: ['api'] })
  everySecond(): Promise<void> {
    for (const stream of this.streams.all()) {
      stream.everySecond();
      for (const subscriber of stream.subscribers) subscriber.everySecond();
    }
    return Promise.resolve();
  }

  /** Asking MySQL, rather than waiting for word of a revocation, also catches expiries and lost events. */
  @Recurring({ name: "Checking the streams' credentials", everyMs: SECOND_MS, roles: ['api'] })
  async recheck(): Promise<void> {
    const refresh = async (stream: AccountStream) => {
      const account = await this.accounts.find(stream.account.id);
      if (account) stream.account = account;
      else for (const subscriber of stream.subscribers) subscriber.close(NOT_ALLOWED, 'The account was removed.');
    };
    await Promise.all([
      ...this.streams.all().map(refresh),
      ...[...this.credentials.values()].map((each) => this.closeIfRevoked(each)),
    ]);
  }

  private async closeIfRevoked({ credential, sockets }: CredentialSockets): Promise<void> {
    const caller = await this.authenticator.identify(credential).catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 401) return undefined;
      throw error;
    });
    for (const [subscriber, { account }] of sockets) {
      if (caller && grantOn(caller, account)?.scopes.includes('read')) continue;
      subscriber.close(NOT_ALLOWED, 'The credential can read this account no more.');
    }
  }
}

function refuse(socket: Duplex, { status, body, extra }: ApiError): void {
  const text = JSON.stringify(body);
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`,
    'Connection: close',
    'Content-Type: application/json',
    `Content-Length: ${Buffer.byteLength(text)}`,
    ...(extra.retryAfterS === undefined ? [] : [`Retry-After: ${extra.retryAfterS}`]),
  ];
  socket.end(`${head.join('\r\n')}\r\n\r\n${text}`, () => socket.destroy());
}
