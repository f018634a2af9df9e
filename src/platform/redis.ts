import { Inject, Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Redis, type RedisOptions } from 'ioredis';
import { Clock } from '../clock/clock.js';
import { shareNextWrite } from '../protocol/shared-writes.js';
import { Config } from './config.js';
import { Log } from './log.js';

/** Redis only makes things quicker, so nobody waits long for it. */
export const REDIS_WAIT_MS = 250;
const FIRST_CONNECT_WAIT_MS = 1000;
const RECONNECT_MS = 500;

/** The commands that are given in one go, such as the wake-ups of a group of orders, take one system call. */
class SharedWritesRedis extends Redis {
  override sendCommand(...command: Parameters<Redis['sendCommand']>): unknown {
    if (this.status === 'ready') shareNextWrite(this.stream);
    return super.sendCommand(...command);
  }
}

@Injectable()
export class RedisConnections implements OnModuleInit, OnApplicationShutdown {
  /** For single commands, which fail at once while Redis is away. */
  readonly commands: Redis;
  private readonly opened: Redis[] = [];
  private away = false;

  constructor(
    @Inject(Config) private readonly config: Config,
    @Inject(Log) log: Log,
  ) {
    this.commands = this.open({
      enableOfflineQueue: false,
      enableAutoPipelining: true,
      maxRetriesPerRequest: 0,
      commandTimeout: REDIS_WAIT_MS,
    });
    this.commands.on('error', (err) => {
      if (!this.away) log.warn({ err }, 'Redis is away. Trading goes on through MySQL, more slowly');
      this.away = true;
    });
    this.commands.on('ready', () => {
      if (this.away) log.info('Redis is back');
      this.away = false;
    });
  }

  /** False is no fault: one gateway process needs no Redis. */
  get isSet(): boolean {
    return Boolean(this.config.REDIS_URL);
  }

  get isUp(): boolean {
    return this.commands.status === 'ready';
  }

  /** A connection that is closed at shutdown. Without a REDIS_URL it never connects. */
  open(options: Omit<RedisOptions, 'replyMapping'>): Redis {
    const url = this.config.REDIS_URL;
    const redis = url
      ? new SharedWritesRedis(url, { retryStrategy: () => RECONNECT_MS, ...options })
      : new Redis({ lazyConnect: true, enableOfflineQueue: false });
    if (!url) redis.disconnect();
    // An outage is logged once, for `commands`.
    redis.on('error', () => undefined);
    this.opened.push(redis);
    return redis;
  }

  async onModuleInit(): Promise<void> {
    if (!this.isSet || this.isUp) return;
    const ready = new Promise((resolve) => this.commands.once('ready', resolve));
    await Clock.timeout(ready, { milliseconds: FIRST_CONNECT_WAIT_MS, message: false });
  }

  onApplicationShutdown(): void {
    for (const redis of this.opened) redis.disconnect();
  }
}
