import { setMaxListeners } from 'node:events';
import {
  Inject,
  Injectable,
  type BeforeApplicationShutdown,
  type OnApplicationBootstrap,
  type OnModuleInit,
} from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { Cluster } from '../cluster.js';
import { Config } from '../config.js';
import { Events } from '../events.js';
import { Extensions } from '../extensions.js';
import { Log } from '../log.js';
import { Recurring } from './recurring.js';
import { TaskLoop } from './task-loop.js';
import { TaskRuns } from './task-runs.js';

/** Work that is still running after this is left to the next process, which finds it in MySQL. */
export const SHUTDOWN_WAIT_MS = 12_000;

/** Runs the methods that are marked `@Recurring`, each in a loop of its own, so that one that fails or hangs stops no other. */
@Injectable()
export class Scheduler implements OnModuleInit, OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly stopping = new AbortController();
  private readonly loops: TaskLoop[] = [];
  private running: Promise<void>[] = [];

  constructor(
    private readonly extensions: Extensions,
    private readonly events: Events,
    private readonly cluster: Cluster,
    private readonly runs: TaskRuns,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  onModuleInit(): void {
    const all = this.extensions.all(Recurring).map(({ options, run }) => ({ ...options, run }));
    const twice = all.find(({ name }, index) => all.findIndex((other) => other.name === name) !== index);
    if (twice) throw new Error(`Two recurring tasks are named "${twice.name}".`);

    const tasks = all.filter(({ roles = ['worker'] }) => roles.some((role) => this.config.roles.includes(role)));
    // A command ends in a moment, so it neither leads nor waits for a leader, and must not pass for a running gateway.
    const isCommand = this.config.roles.includes('command');
    const shared = isCommand ? [] : tasks.filter(({ oncePerCluster }) => oncePerCluster).map(({ name }) => name);
    // Processes with other roles or features elect a leader of their own, so that no task is left without one.
    if (shared.length > 0) this.cluster.standIn(shared.sort().join());

    for (const task of tasks) {
      const isShared = shared.includes(task.name);
      const loop = new TaskLoop(
        {
          ...task,
          mayRun: () => !isShared || this.cluster.isLeader,
          onEnded: (run) => {
            if (!isCommand) this.runs.note(task.name, run);
          },
        },
        this.log,
      );
      const wake = () => loop.wake();
      for (const topic of task.wakeOn ?? []) this.events.on(topic, wake);
      if (task.wakeOn) this.events.onPossibleLoss(wake);
      if (isShared) this.cluster.onElected(wake);
      this.loops.push(loop);
    }
  }

  onApplicationBootstrap(): void {
    setMaxListeners(0, this.stopping.signal);
    this.running = this.loops.map((loop) => loop.runUntil(this.stopping.signal));
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await Clock.timeout(Promise.all(this.running), { milliseconds: SHUTDOWN_WAIT_MS, message: false });
  }
}
