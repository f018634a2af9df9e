import { Inject, Injectable } from '@nestjs/common';
import { AccountQueue } from '../../platform/account-queue.js';
import { ALSO_IN_COMMANDS, Background } from '../../platform/background.js';
import { Config } from '../../platform/config.js';
import { Log } from '../../platform/log.js';
import { RedisConnections } from '../../platform/redis.js';
import { Sender } from './sender.js';

/** Wakes an account's sender. */
@Injectable()
export class SendQueue extends AccountQueue {
  protected override readonly where = ALSO_IN_COMMANDS;

  constructor(
    private readonly sender: Sender,
    redis: RedisConnections,
    background: Background,
    @Inject(Config) config: Config,
    @Inject(Log) log: Log,
  ) {
    super('send', redis, background, config, log);
  }

  protected drain(account: string): Promise<void> {
    return this.sender.drain(account);
  }
}
