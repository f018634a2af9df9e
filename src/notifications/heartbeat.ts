import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Clock } from '../clock/clock.js';
import { Background } from '../platform/background.js';
import { Config } from '../platform/config.js';
import { Database } from '../platform/database/database.js';
import { Log } from '../platform/log.js';

const PAUSE_MS = 60_000;
const TIMEOUT_MS = 10_000;

/** Fillgate cannot say that it is down. An outside monitor can, when these stop. */
@Injectable()
export class Heartbeat implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly background: Background,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  onApplicationBootstrap(): void {
    const { HEARTBEAT_URL: url } = this.config;
    if (!url) return;
    this.background.every('The heartbeat', PAUSE_MS, async () => {
      // Without its database, a worker is as good as down.
      await this.db.query('SELECT 1');
      const answer = await fetch(url, { signal: Clock.abortAfter(TIMEOUT_MS) }).catch(() => undefined);
      await answer?.body?.cancel();
      if (!answer?.ok) this.log.warn({ status: answer?.status }, 'HEARTBEAT_URL did not take the heartbeat');
    });
  }
}
