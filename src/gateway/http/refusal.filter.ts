import {
  BadRequestException,
  Catch,
  Inject,
  NotFoundException,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import type { Call } from '../../platform/api/endpoint.js';
import { detailedBody, toRefusal } from '../../platform/api/refusal.js';
import { ApiError, invalid } from '../../platform/errors.js';
import { Log } from '../../platform/log.js';

/** Every failure leaves as JSON with a stable code, the framework's own included. */
@Catch()
export class RefusalFilter implements ExceptionFilter {
  constructor(@Inject(Log) private readonly log: Log) {}

  catch(error: unknown, host: ArgumentsHost): void {
    sendRefusal(host.switchToHttp().getResponse<Response>(), inOurWords(error), this.log);
  }
}

function inOurWords(error: unknown): unknown {
  if (error instanceof NotFoundException) {
    return new ApiError('no_such_route', 'No route has this method and path. /openapi.json lists them.');
  }
  if (error instanceof BadRequestException || error instanceof URIError)
    return invalid('The path has a broken % escape.');
  return error;
}

/** The REST contract allows no other field beside `error` and `message`, so a caller has to ask for more. */
function wantsDetails(request: Request): boolean {
  return /\berror-details\b/i.test(request.get('Prefer') ?? '');
}

/** An admitted call has its account's id where the path may have had its name. */
function namedBy(request: Request & { call?: Call<unknown> }): Record<string, unknown> {
  return { ...request.params, ...request.call?.input };
}

export function sendRefusal(response: Response, error: unknown, log: Log): void {
  const refusal = toRefusal(error, log.child({ request_id: response.getHeader('X-Request-Id') }));
  const { code, status, extra } = refusal;
  if (response.headersSent) return void response.end();
  if (extra.retryAfterS !== undefined) response.setHeader('Retry-After', extra.retryAfterS);
  if (status === 401) {
    const { challenge } = response.app.locals as { challenge: (path: string) => string };
    response.setHeader(
      'WWW-Authenticate',
      challenge(response.req.path) + (code === 'invalid_api_key' ? ', error="invalid_token"' : ''),
    );
  }
  response.status(status);
  // The REST contract fixes an empty body for a ticket in the path that is no number.
  if (code === 'bad_request') response.end();
  else response.json(wantsDetails(response.req) ? detailedBody(refusal, namedBy(response.req)) : refusal.body);
}
