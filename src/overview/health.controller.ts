import { Controller, Get, Res } from '@nestjs/common';
import type { Response } from 'express';
import pTimeout from 'p-timeout';
import { Database } from '../platform/database/database.js';
import { gatheredInTurn } from '../platform/database/gathered.js';
import { RedisConnections } from '../platform/redis.js';
import { Terminals } from '../terminal/terminals.js';

const DATABASE_WAIT_MS = 2000;

@Controller('health')
export class HealthController {
  /** Anyone may ask, so all who do share one query at a time. */
  private readonly ping = gatheredInTurn(() => this.db.query('SELECT 1'), String);

  constructor(
    private readonly db: Database,
    private readonly redis: RedisConnections,
    private readonly terminals: Terminals,
  ) {}

  @Get('live')
  live() {
    return { status: 'ok' };
  }

  /** Ready means able to trade, which needs MySQL and a host. Redis is only reported: trades go on without it. */
  @Get('ready')
  async ready(@Res({ passthrough: true }) response: Response) {
    const database = await pTimeout(this.ping(''), { milliseconds: DATABASE_WAIT_MS }).then(
      () => true,
      () => false,
    );
    const checks = { database, host: this.terminals.anyReachable, redis: this.redis.isUp };
    if (checks.database && checks.host) return { status: 'ok', checks };

    response.status(503);
    const message = database ? 'No terminal host can be reached.' : 'MySQL cannot be reached.';
    return { status: 'unavailable', error: 'engine_unavailable', message, checks };
  }
}
