import { Inject, Injectable } from '@nestjs/common';
import { Counter, Histogram, Registry } from 'prom-client';
import { Clock } from '../clock/clock.js';
import type { Exposure } from '../trading/exposure.js';
import { Config } from './config.js';

const BUCKETS_S = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

/** What this process measures as it works, for `/metrics`. Without that route it measures nothing. */
@Injectable()
export class Timings {
  readonly registry = new Registry();
  private readonly wanted: boolean;

  private readonly requests = new Histogram({
    name: 'fillgate_request_seconds',
    help: 'Stages of a trade request: waiting (stored to handed over), sending (to answered), whole (stored to settled).',
    labelNames: ['stage', 'exposure'],
    buckets: BUCKETS_S,
    registers: [this.registry],
  });
  private readonly outcomes = new Counter({
    name: 'fillgate_request_outcomes_total',
    help: 'Trade requests that reached a state other than pending.',
    labelNames: ['state'],
    registers: [this.registry],
  });
  private readonly alerts = new Histogram({
    name: 'fillgate_alert_seconds',
    help: "From an alert's arrival until it is stored, and until each of its deliveries is planned and finished.",
    labelNames: ['stage'],
    buckets: BUCKETS_S,
    registers: [this.registry],
  });

  constructor(@Inject(Config) config: Config) {
    this.wanted = config.METRICS_TOKEN !== undefined;
  }

  /** A stage that began at `since` has just ended. */
  request(stage: 'waiting' | 'sending' | 'whole', exposure: Exposure, since: Date): void {
    if (this.wanted) this.requests.observe({ stage, exposure }, secondsSince(since));
  }

  outcome(state: string, count = 1): void {
    if (this.wanted) this.outcomes.inc({ state }, count);
  }

  alert(stage: 'stored' | 'planned' | 'finished', arrival: Date): void {
    if (this.wanted) this.alerts.observe({ stage }, secondsSince(arrival));
  }
}

/** Never negative, though `time` may be from another machine's clock. */
export function secondsSince(time: Date): number {
  return Math.max(0, Clock.nowMs() - time.getTime()) / 1000;
}
