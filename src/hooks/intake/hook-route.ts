import { Injectable } from '@nestjs/common';
import express, { type Request, type RequestHandler, type Response } from 'express';
import { Authenticator } from '../../access/authenticator.js';
import { ApiError, invalid } from '../../platform/errors.js';
import { isId } from '../../platform/ids.js';
import { isHookSecret } from '../setup/hook-url.js';
import { AlertIntake, noSuchUrl } from './alert-intake.js';
import { MAX_ALERT_BYTES, tooLong } from './arrival.js';

const readBytes = express.raw({ type: () => true, limit: MAX_ALERT_BYTES });

/** `POST /t/{hook}/{secret}`. It is Express middleware, not an `@Endpoint`: its body is raw text, and its URL is its credential. */
@Injectable()
export class HookRoute {
  constructor(
    private readonly intake: AlertIntake,
    private readonly authenticator: Authenticator,
  ) {}

  readonly handler: RequestHandler = (request, response, next) =>
    request.path.startsWith('/t/')
      ? this.take(request, response).catch((error: unknown) => this.refuse(error))
      : next();

  /** Throttles the sender of a bad call. A 503 is not delayed: TradingView sends again only if it gets it within 3 s. */
  private async refuse(error: unknown): Promise<never> {
    if (error instanceof ApiError && error.status < 500) await this.authenticator.throttleAnonymous('api');
    throw error;
  }

  private async take(request: Request, response: Response): Promise<void> {
    if (request.method !== 'POST') {
      response.setHeader('Allow', 'POST');
      throw new ApiError('method_not_allowed', "Send alerts with POST: paste this URL into the alert's webhook field.");
    }
    const [, hook, secret = ''] = /^\/t\/([^/]+)\/([^/]+)\/?$/.exec(request.path) ?? [];
    if (!isId('hk', hook) || !isHookSecret(secret)) throw noSuchUrl();

    const text = await bodyText(request, response);
    const address = (request.ip ?? '').replace(/^::ffff:/, '');
    const { alert, dropped } = await this.intake.receive(hook, secret, text, address);
    const { id, state, reason, message } = alert;
    if (dropped) await this.authenticator.throttleAnonymous('api');
    response.json({ alert: dropped ? null : id, state, ...(reason && { reason }), ...(message && { message }) });
  }
}

function bodyText(request: Request, response: Response): Promise<string> {
  return new Promise((resolve, reject) => {
    readBytes(request, response, (error?: unknown) => {
      if (!error) resolve((request.body as Buffer | undefined)?.toString() ?? '');
      else if ((error as { status?: number }).status === 413) reject(tooLong());
      else reject(invalid('The body was cut short, or is not compressed as its Content-Encoding says.'));
    });
  });
}
