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

/** Events between processes may have been lost, as while Redis was away. */
export const EVENTS_LOST: Topic<null> = { name: 'events_lost' };

const CHANNEL = 'fillgate:events';

/** Tells every gateway process that something happened. An event can be lost, so none is ever the only record. */
@Injectable()
export class Events implements OnModuleInit {
  private readonly process = randomUUID();
  private readonly emitter = new EventEmitter();
  /** Those of one turn of the event loop travel together. */
  private readonly outgoing: [string, unknown][] = [];

  constructor(
    private readonly redis: RedisConnections,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  onModuleInit(): void {
    if (!this.config.REDIS_URL) return;
    const subscriber = this.redis.open({ autoResubscribe: false });
    subscriber.on('ready', () => {
      subscriber.subscribe(CHANNEL).then(
        () => this.emitter.emit(EVENTS_LOST.name, null),
        () => subscriber.disconnect(true),
      );
    });
    // The other processes cannot know that this one was cut off.
    this.redis.commands.once('close', () => this.redis.commands.on('ready', () => this.sendOn(EVENTS_LOST.name, null)));
    subscriber.on('message', (_channel, message) => {
      if (message.startsWith(this.process)) return;
      try {
        const events = JSON.parse(message.slice(this.process.length)) as [string, unknown][];
        for (const [name, payload] of events) this.emitter.emit(name, payload);
      } catch (err) {
        this.log.warn({ err }, 'An event from another process was dropped');
      }
    });
  }

  publish<Payload>(topic: Topic<Payload>, payload: Payload): void {
    this.emitter.emit(topic.name, payload);
    this.sendOn(topic.name, payload);
  }

  on<Payload>(topic: Topic<Payload>, listener: (payload: Payload) => void): void {
    this.emitter.on(topic.name, listener);
  }

  private sendOn(name: string, payload: unknown): void {
    if (!this.redis.isUp || this.outgoing.push([name, payload]) > 1) return;
    setImmediate(() => {
      const message = this.process + JSON.stringify(this.outgoing.splice(0));
      this.redis.commands.publish(CHANNEL, message).catch(() => undefined);
    });
  }
}
