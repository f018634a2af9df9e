import { type BeforeApplicationShutdown, Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Config } from '../config.js';
import { Extensions } from '../extensions.js';
import { Log } from '../log.js';
import { repeat, type Repeating } from '../repeat.js';
import { Recurring } from './recurring.js';

/** Runs the methods that are marked `@Recurring`. A task that fails stops no other. */
@Injectable()
export class Scheduler implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly loops: Repeating[] = [];

  constructor(
    private readonly extensions: Extensions,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  onApplicationBootstrap(): void {
    for (const { options, run } of this.extensions.all(Recurring)) {
      const { name, everyMs, roles = ['worker'] } = options;
      if (!roles.some((role) => this.config.roles.includes(role))) continue;
      this.loops.push(repeat(name, everyMs, this.log, async () => void (await run())));
    }
  }

  beforeApplicationShutdown(): void {
    for (const loop of this.loops) void loop.stop();
  }
}
