import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { Config } from './config.js';
import { Log } from './log.js';
import { RedisConnections } from './redis.js';

/** A kind of event. Its payload must survive JSON. */
export interface Topic<Payload> {
  name: string;
  /** Only carries the type. */
  payload?: Payload;
}

const CHANNEL = 'fillgate:events';

/** Tells every gateway process that something happened. An event can be lost, so none is ever the only record. */
@Injectable()
export class Events implements OnModuleInit {
  private readonly process = randomUUID();
  private readonly emitter = new EventEmitter();

  constructor(
    private readonly redis: RedisConnections,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  onModuleInit(): void {
    if (!this.config.REDIS_URL) return;
    const subscriber = this.redis.open({ autoResubscribe: false });
    subscriber.on('ready', () => void subscriber.subscribe(CHANNEL).catch(() => subscriber.disconnect(true)));
    subscriber.on('message', (_channel, message) => {
      if (message.startsWith(this.process)) return;
      try {
        const [name, payload] = JSON.parse(message.slice(this.process.length)) as [string, unknown];
        this.emitter.emit(name, payload);
      } catch (err) {
        this.log.warn({ err }, 'An event from another process was dropped');
      }
    });
  }

  publish<Payload>(topic: Topic<Payload>, payload: Payload): void {
    this.emitter.emit(topic.name, payload);
    if (!this.redis.isUp) return;
    this.redis.commands.publish(CHANNEL, this.process + JSON.stringify([topic.name, payload])).catch(() => undefined);
  }

  on<Payload>(topic: Topic<Payload>, listener: (payload: Payload) => void): void {
    this.emitter.on(topic.name, listener);
  }
}
