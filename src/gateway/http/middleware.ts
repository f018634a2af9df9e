import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { NestExpressApplication } from '@nestjs/platform-express';
import express, { type ErrorRequestHandler, type Request, type RequestHandler } from 'express';
import helmet from 'helmet';
import { OAuthServer } from '../../access/oauth/oauth-server.js';
import { challenge } from '../../access/oauth/resource.js';
import { Authenticator } from '../../access/authenticator.js';
import { Clock } from '../../clock/clock.js';
import { HookRoute } from '../../hooks/intake/hook-route.js';
import { withoutHookSecret } from '../../hooks/setup/hook-url.js';
import { MetricsRoute } from '../../operations/metrics/metrics-route.js';
import { isNestedDeeperThan } from '../../platform/api/validate.js';
import type { Config } from '../../platform/config.js';
import { ApiError, invalid } from '../../platform/errors.js';
import type { Log } from '../../platform/log.js';
import { Overload } from '../../platform/overload/overload.js';
import { OverloadMiddleware } from '../../platform/overload/overload.middleware.js';
import { dashboard } from './dashboard.js';
import { sendRefusal } from './refusal.filter.js';

const MAX_BODY_BYTES = 64 * 1024;
const MAX_UPLOAD_BYTES = 1024 * 1024;
const UPLOAD_PATH = /^\/v1\/workspaces\/\w+\/news\/uploads$/;
const MAX_BODY_DEPTH = 20;
const MAX_LOGGED_PATH = 200;
const TRADE_PATH = /\/(orders|close|close-by|kill-switch)\/?(\?|$)/;

export function useMiddleware(app: NestExpressApplication, config: Config, log: Log): void {
  const authenticator = app.get(Authenticator);
  app.set('etag', false);
  if (config.TRUST_PROXY) app.set('trust proxy', config.TRUST_PROXY);

  const hasCaller = (request: Request) => authenticator.refusalOf(request) === undefined;
  const overload = new OverloadMiddleware(app.get(Overload), app.getHttpServer(), hasCaller);
  app.use(logCalls(log), overload.onArrival, authenticator.throttleOpenRoutes);
  // TLS ends at a proxy, if there is any, so whether to insist on it is for the proxy to say.
  app.use(
    helmet({
      strictTransportSecurity: false,
      contentSecurityPolicy: {
        directives: { upgradeInsecureRequests: null, fontSrc: ["'self'"], styleSrc: ["'self'", "'unsafe-inline'"] },
      },
    }),
  );
  app.use(app.get(MetricsRoute).handler);
  if (!config.roles.includes('api')) app.use(healthOnly);
  // An alert's URL is its credential, and its body need not be JSON.
  app.use(app.get(HookRoute).handler);
  app.use(dashboard());
  const oauth = app.get(OAuthServer);
  app.use(oauth.handler);
  app.setLocal('challenge', (path: string) => challenge(config, oauth.scopes, path));
  app.use(((request, response, next) =>
    authenticator.receive(request, response).then(() => next())) satisfies RequestHandler);
  // Whatever the content type: curl sends a form's unless told otherwise, and nothing else is ever accepted.
  const jsonUpTo = (limit: number) =>
    express.json({ limit, type: () => true, strict: false, inflate: false, verify: refuseBrokenText });
  const [usual, upload] = [jsonUpTo(MAX_BODY_BYTES), jsonUpTo(MAX_UPLOAD_BYTES)];
  const json: RequestHandler = (request, response, next) =>
    (UPLOAD_PATH.test(request.path) && hasCaller(request) ? upload : usual)(request, response, next);
  app.use(json, refuseDeepNesting, overload.onceRead);
  app.use(refuseUnreadable(authenticator, log));
}

function logCalls(log: Log): RequestHandler {
  return (request, response, next) => {
    const given = request.get('X-Request-Id');
    const requestId = given && /^[\w-]{1,64}$/.test(given) ? given : randomUUID();
    const startedMs = Clock.monotonicMs();
    response.setHeader('X-Request-Id', requestId);
    response.setHeader('Cache-Control', 'no-store');
    response.once('close', () => {
      // No headers, query or body, and no key that was pasted into the path. No id has so many hex digits.
      const path = withoutHookSecret(request.path)
        .replace(/[0-9a-f]{32,}/gi, '...')
        .slice(0, MAX_LOGGED_PATH);
      const status = response.writableEnded ? response.statusCode : 'abandoned';
      const call = {
        request_id: requestId,
        method: request.method,
        path,
        status,
        ms: Math.round(Clock.monotonicMs() - startedMs),
      };
      log[path.startsWith('/health/') || (path === '/metrics' && status === 200) ? 'debug' : 'info'](call, 'HTTP call');
    });
    next();
  };
}

const healthOnly: RequestHandler = (request, _response, next) => {
  if (!request.path.startsWith('/health/'))
    throw new ApiError('no_such_route', 'This process is a worker. Call one with the api role.');
  next();
};

/** A file saved as ANSI would lose its accents, and a broker's password with them. No trade is refused for a comment. */
function refuseBrokenText({ url = '' }: IncomingMessage, _response: unknown, body: Buffer, charset: string): void {
  if (charset === 'utf-8' && !isUtf8(body) && !TRADE_PATH.test(url)) throw new Error(NOT_JSON);
}

const refuseDeepNesting: RequestHandler = (request, _response, next) => {
  if (isNestedDeeperThan(MAX_BODY_DEPTH, request.body))
    throw invalid(`The body is nested more than ${MAX_BODY_DEPTH} levels deep.`);
  next();
};

const NOT_JSON =
  'The body is not uncompressed JSON in UTF-8. Check its quotes and commas, and write decimals with a point.';

function refuseUnreadable(authenticator: Authenticator, log: Log): ErrorRequestHandler {
  return (error: unknown, request, response, _next) => {
    // As on every route, the credential is judged before the input.
    const unwelcome = authenticator.refusalOf(request);
    const type = error instanceof Error && 'type' in error ? error.type : undefined;
    if (unwelcome !== undefined || type === undefined) {
      sendRefusal(response, unwelcome ?? error, log);
    } else if (type === 'entity.too.large') {
      const mostKb = (UPLOAD_PATH.test(request.path) ? MAX_UPLOAD_BYTES : MAX_BODY_BYTES) / 1024;
      sendRefusal(response, new ApiError('payload_too_large', `The body is over ${mostKb} KB.`), log);
    } else if (request.path === '/mcp') {
      response.status(400).json({ jsonrpc: '2.0', id: null, error: { code: -32700, message: NOT_JSON } });
    } else {
      sendRefusal(response, invalid(NOT_JSON), log);
    }
  };
}
