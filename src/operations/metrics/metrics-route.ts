import { timingSafeEqual } from 'node:crypto';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { Request, RequestHandler, Response } from 'express';
import { Registry, collectDefaultMetrics } from 'prom-client';
import { STATES } from '../../orders/requests/stages.js';
import { Config } from '../../platform/config.js';
import { ApiError } from '../../platform/errors.js';
import { sha256 } from '../../platform/secrets.js';
import { Timings } from '../../platform/timings.js';
import { Gauges } from './gauges.js';

/** `GET /metrics`. It is plain Express, since it must answer on a worker, and while MySQL cannot check an API key. */
@Injectable()
export class MetricsRoute implements OnModuleInit {
  constructor(
    private readonly gauges: Gauges,
    private readonly timings: Timings,
    @Inject(Config) private readonly config: Config,
  ) {}

  readonly handler: RequestHandler = (request, response, next) =>
    request.path === '/metrics' && request.method === 'GET' ? this.answer(request, response) : next();

  onModuleInit(): void {
    if (this.config.METRICS_TOKEN === undefined) return;
    collectDefaultMetrics({ register: this.timings.registry });
    // Prometheus sees no increase in a series that begins at 1.
    for (const state of STATES) if (state !== 'pending') this.timings.outcome(state, 0);
  }

  private async answer(request: Request, response: Response): Promise<void> {
    const token = this.config.METRICS_TOKEN;
    if (token === undefined) throw new ApiError('no_such_route', 'Metrics are off. METRICS_TOKEN turns them on.');
    const given = /^Bearer\s+(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const advice = 'Send METRICS_TOKEN in the header "Authorization: Bearer ...". An API key will not do.';
    if (given === undefined) throw new ApiError('missing_api_key', advice);
    // A comparison in constant time needs equal lengths, so the hashes are compared.
    if (!timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token))))
      throw new ApiError('invalid_api_key', advice);

    const all = Registry.merge([this.timings.registry, await this.gauges.read()]);
    response.type(all.contentType).send(await all.metrics());
  }
}
