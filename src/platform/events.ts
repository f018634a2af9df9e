import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { Inject, Injectable, type BeforeApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Clock, type Timer } from '../clock/clock.js';
import { Cluster } from './cluster.js';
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
/** Tells a process that has been the only subscriber to publish again. */
const SUBSCRIBED = 'subscribed';
const LOSS_CHECK_MS = 1000;

/** Tells every gateway process that something happened. An event can be lost, so none is ever the only record. */
@Injectable()
export class Events implements OnModuleInit, BeforeApplicationShutdown {
  private readonly process = randomUUID();
  private readonly emitter = new EventEmitter().setMaxListeners(0);
  /** Those of one turn of the event loop travel together. */
  private readonly outgoing: [string, unknown][] = [];
  private readonly lossListeners: (() => void)[] = [];
  private isSubscribed = false;
  private subscribers?: number;
  /** Redis has counted this process as the only subscriber, and nothing has been heard from another since. */
  private isOnlyListener = false;
  private messagesHeard = 0;
  private checking?: Timer;
  private sending?: Promise<unknown>;

  constructor(
    private readonly redis: RedisConnections,
    private readonly cluster: Cluster,
    @Inject(Log) private readonly log: Log,
  ) {}

  onModuleInit(): void {
    const possibleLoss = () => this.lossListeners.forEach((listener) => listener());
    this.on(EVENTS_LOST, possibleLoss);
    this.cluster.onEventsLost(() => {
      // A process that is cut off from Redis announces the loss once, when it has subscribed again.
      if (this.redis.isSet && !this.isSubscribed) possibleLoss();
      else this.emitter.emit(EVENTS_LOST.name, null);
    });
    this.checking = Clock.every(LOSS_CHECK_MS, () => {
      if (this.isSubscribed) void this.hasMembershipChanged().then((changed) => changed && possibleLoss());
      else if (!this.cluster.isAlone) possibleLoss();
    }).unref();
    if (this.redis.isSet) this.subscribe();
  }

  publish<Payload>(topic: Topic<Payload>, payload: Payload): void {
    this.emitter.emit(topic.name, payload);
    this.sendOn(topic.name, payload);
  }

  /** For what each process finds out by itself, so that the others need not hear of it. */
  publishHere<Payload>(topic: Topic<Payload>, payload: Payload): void {
    this.emitter.emit(topic.name, payload);
  }

  on<Payload>(topic: Topic<Payload>, listener: (payload: Payload) => void): void {
    this.emitter.on(topic.name, listener);
  }

  /** Called about once a second for as long as events from other processes may not be arriving. */
  onPossibleLoss(listener: () => void): void {
    this.lossListeners.push(listener);
  }

  /** A command's last events must be on their way before it exits. */
  async beforeApplicationShutdown(): Promise<void> {
    this.checking?.cancel();
    await this.sending;
  }

  /** A process that has gone may have stored work and died before it could publish. Redis counts those that are left. */
  private async hasMembershipChanged(): Promise<boolean> {
    const { subscribers: before, messagesHeard } = this;
    const answer = await this.redis.commands.pubsub('NUMSUB', CHANNEL).catch(() => undefined);
    if (answer) this.subscribers = Number(answer[1]);
    if (answer && this.subscribers === 1 && this.isSubscribed && this.messagesHeard === messagesHeard)
      this.isOnlyListener = true;
    else this.expectOtherListeners();
    return before !== undefined && this.subscribers !== before;
  }

  /** A process that has just subscribed may have missed what this one kept to itself. */
  private expectOtherListeners(): void {
    if (!this.isOnlyListener) return;
    this.isOnlyListener = false;
    this.sendOn(EVENTS_LOST.name, null);
  }

  private subscribe(): void {
    const subscriber = this.redis.open({ autoResubscribe: false });
    subscriber.on('ready', () => {
      subscriber.subscribe(CHANNEL).then(
        () => {
          this.isSubscribed = true;
          this.sendOn(SUBSCRIBED, null);
          this.emitter.emit(EVENTS_LOST.name, null);
        },
        () => subscriber.disconnect(true),
      );
    });
    subscriber.on('close', () => {
      this.isSubscribed = false;
      this.expectOtherListeners();
    });
    // The other processes cannot know that this one was cut off.
    this.redis.commands.once('close', () => this.redis.commands.on('ready', () => this.sendOn(EVENTS_LOST.name, null)));
    subscriber.on('message', (_channel, message) => {
      if (message.startsWith(this.process)) return;
      this.messagesHeard++;
      this.expectOtherListeners();
      try {
        const events = JSON.parse(message.slice(this.process.length)) as [string, unknown][];
        for (const [name, payload] of events) this.emitter.emit(name, payload);
      } catch (err) {
        this.log.warn({ err }, 'An event from another process was dropped');
      }
    });
  }

  private sendOn(name: string, payload: unknown): void {
    // Only commands run beside such a gateway, and they look for news every second.
    if (this.cluster.isAlone) return;
    if (!this.redis.isUp || this.cluster.gateways.withoutRedis) this.cluster.reportLostEvents();
    if (!this.redis.isUp || this.isOnlyListener) return;
    if (this.outgoing.push([name, payload]) > 1) return;
    this.sending = new Promise((resolve) => setImmediate(resolve))
      .then(() => this.redis.commands.publish(CHANNEL, this.process + JSON.stringify(this.outgoing.splice(0))))
      .catch(() => this.cluster.reportLostEvents());
  }
}
