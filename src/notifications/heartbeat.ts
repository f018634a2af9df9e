import { Inject, Injectable } from '@nestjs/common';
import { Clock } from '../clock/clock.js';
import { Config } from '../platform/config.js';
import { Database } from '../platform/database/database.js';
import { Log } from '../platform/log.js';
import { Recurring } from '../platform/scheduler/recurring.js';

const TIMEOUT_MS = 10_000;

/**
 * Calls HEARTBEAT_URL every minute. Fillgate cannot report that it is down, but an outside monitor can when these calls
 * stop.
 */
@Injectable()
export class Heartbeat {
  constructor(
    private readonly db: Database,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  @Recurring({ name: 'Sending the heartbeat', everyMs: 60_000 })
  async beat(): Promise<void> {
    const { HEARTBEAT_URL: url } = this.config;
    if (!url) return;

    // Without its database, a worker is as good as down.
    await this.db.query('SELECT 1');
    const answer = await fetch(url, { signal: Clock.abortAfter(TIMEOUT_MS) }).catch(() => undefined);
    await answer?.body?.cancel();
    if (!answer?.ok) this.log.warn({ status: answer?.status }, 'HEARTBEAT_URL did not take the heartbeat');
  }
}
