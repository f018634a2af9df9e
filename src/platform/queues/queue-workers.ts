import { BullRegistrar } from '@nestjs/bullmq';
import {
  Inject,
  Injectable,
  type BeforeApplicationShutdown,
  type OnApplicationBootstrap,
  type OnModuleInit,
} from '@nestjs/common';
import { DiscoveryService, ModuleRef } from '@nestjs/core';
import type { Worker } from 'bullmq';
import { Config } from '../config.js';
import { Log } from '../log.js';
import { WakeUpProcessor } from './wake-up-processor.js';

/** The queue processors that this process's roles have loaded. An api process has none. */
@Injectable()
export class QueueWorkers implements OnModuleInit, OnApplicationBootstrap, BeforeApplicationShutdown {
  private processors: WakeUpProcessor[] = [];
  private workers: Worker[] = [];

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly modules: ModuleRef,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  processorOf(queueName: string): WakeUpProcessor | undefined {
    return this.processors.find((processor) => processor.queueName === queueName);
  }

  onModuleInit(): void {
    const providers = this.discovery.getProviders().map(({ instance }): unknown => instance);
    this.processors = providers.filter((provider) => provider instanceof WakeUpProcessor);
  }

  onApplicationBootstrap(): void {
    if (!this.config.REDIS_URL || this.processors.length === 0) return;
    this.modules.get(BullRegistrar, { strict: false }).register();
    this.workers = this.processors.map(({ worker }) => worker);
    for (const worker of this.workers) worker.on('error', (err) => this.log.debug({ err }, 'BullMQ reported an error'));
  }

  /** Before the work in hand is waited for, so that new jobs go to other processes. */
  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.close()));
  }
}
