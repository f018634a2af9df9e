import { Module, type DynamicModule } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Endpoints } from './api/endpoints.js';
import { Cluster } from './cluster.js';
import { Config } from './config.js';
import { Database } from './database/database.js';
import { Events } from './events.js';
import { Extensions } from './extensions.js';
import { KeyedTasks } from './keyed-tasks.js';
import { Log } from './log.js';
import { Names } from './names/names.js';
import { Notices } from './notices.js';
import { Overload } from './overload/overload.js';
import { QueuesModule } from './queues/queues.module.js';
import { RedisConnections } from './redis.js';
import { Scheduler } from './scheduler/scheduler.js';
import { TaskRuns } from './scheduler/task-runs.js';
import { SealedColumns } from './sealed-columns.js';
import { Secrets } from './secrets.js';
import { Timings } from './timings.js';

@Module({})
export class PlatformModule {
  static forRoot(config: Config, log: Log, database: Database): DynamicModule {
    const providers = [
      { provide: Config, useValue: config },
      { provide: Log, useValue: log },
      { provide: Database, useValue: database },
      Cluster,
      Endpoints,
      Events,
      Extensions,
      KeyedTasks,
      Names,
      Notices,
      Overload,
      RedisConnections,
      Scheduler,
      SealedColumns,
      Secrets,
      TaskRuns,
      Timings,
    ];
    return {
      module: PlatformModule,
      global: true,
      imports: [DiscoveryModule, QueuesModule],
      providers,
      exports: providers,
    };
  }
}
