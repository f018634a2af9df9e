import { Injectable, type CallHandler, type ExecutionContext, type NestInterceptor } from '@nestjs/common';
import type { Response } from 'express';
import { from, lastValueFrom, map, type Observable } from 'rxjs';
import { CALL_DEADLINE_MS } from '../../access/endpoint-dispatcher.js';
import { sessionCookie } from '../../access/people/session-cookie.js';
import { twoAtATime } from '../../access/anonymous-calls.js';
import { Clock } from '../../clock/clock.js';
import { toAnswer } from '../../platform/api/endpoints.js';
import { tooSlow } from '../../platform/api/refusal.js';
import { specOf } from './rest.guard.js';

/** Turns what an endpoint returns into an HTTP answer. */
@Injectable()
export class AnswerInterceptor implements NestInterceptor {
  /** Limited separately, so that the readers of a public leaderboard keep nobody from signing in. */
  private readonly turns = { visitor: twoAtATime(), anyone: twoAtATime() };

  intercept(context: ExecutionContext, next: CallHandler<unknown>): Observable<unknown> {
    const spec = specOf(context);
    if (!spec) return next.handle();
    const { access } = spec;
    const isOpen = access === 'visitor' || access === 'anyone';
    const handle = () => lastValueFrom(next.handle());
    const handled = Clock.timeout(isOpen ? this.turns[access](handle) : handle(), {
      milliseconds: CALL_DEADLINE_MS,
      fallback: () => Promise.reject(tooSlow()),
    });
    return from(handled).pipe(
      map((result) => {
        const { status, body, notes } = toAnswer(spec, result);
        const response = context.switchToHttp().getResponse<Response>().status(status);
        if (notes.truncated) response.setHeader('X-Truncated', notes.truncated.message);
        if (notes.session !== undefined) {
          const { secure, headers } = response.req;
          // Behind a proxy that ends TLS, only the browser's Origin header shows that it uses HTTPS.
          response.setHeader(
            'Set-Cookie',
            sessionCookie(notes.session, secure || /^https:/.test(headers.origin ?? '')),
          );
        }
        return body;
      }),
    );
  }
}
