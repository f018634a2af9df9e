import { Module, type DynamicModule, type Type } from '@nestjs/common';
import { AccessModule, AccessWorkerModule } from '../access/access.module.js';
import { AccountsModule, AccountsWorkerModule } from '../accounts/accounts.module.js';
import { AdminModule } from '../admin/admin.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { CompetitionsModule, CompetitionsWorkerModule, WalletsModule } from '../competitions/competitions.module.js';
import { CompareModule } from '../copier/compare/compare.module.js';
import { CopierModule, CopierWorkerModule } from '../copier/copier.module.js';
import { ExecutionModule, ExecutionWorkerModule } from '../execution/execution.module.js';
import { FeedWorkerModule } from '../feed/feed.module.js';
import { GuardModule, GuardWorkerModule } from '../guard/guard.module.js';
import { HooksApiModule, HooksModule, HooksWorkerModule } from '../hooks/hooks.module.js';
import { KillSwitchModule } from '../kill-switch/kill-switch.module.js';
import { MarketModule } from '../market/market.module.js';
import { McpModule } from '../mcp/mcp.module.js';
import { NewsFeedModule, NewsModule } from '../news/news.module.js';
import { NotificationsModule, NotificationsWorkerModule } from '../notifications/notifications.module.js';
import { OperationsModule, OperationsWorkerModule } from '../operations/operations.module.js';
import { OrdersModule, OrdersWorkerModule } from '../orders/orders.module.js';
import { AttentionModule } from '../overview/attention/attention.module.js';
import { ChecklistModule } from '../overview/checklist/checklist.module.js';
import { OverviewModule, OverviewWorkerModule } from '../overview/overview.module.js';
import { SummaryModule } from '../overview/summary/summary.module.js';
import type { Config } from '../platform/config.js';
import type { Database } from '../platform/database/database.js';
import type { Log } from '../platform/log.js';
import { PlatformModule } from '../platform/platform.module.js';
import { RecordModule, RecordWorkerModule } from '../record/record.module.js';
import { RepairsModule } from '../repairs/repairs.module.js';
import { StreamModule } from '../stream/stream.module.js';
import { ManageModule } from '../trades/manage/manage.module.js';
import { TradesModule, TradesWorkerModule } from '../trades/trades.module.js';
import { TriggersModule, TriggersWorkerModule } from '../triggers/triggers.module.js';
import { ReferenceController } from './http/reference.controller.js';

/** The services and endpoints that every role uses. */
const FEATURES = [
  AccessModule,
  AccountsModule,
  MarketModule,
  OrdersModule,
  KillSwitchModule,
  NewsModule,
  GuardModule,
  ExecutionModule,
  HooksModule,
  TradesModule,
  TriggersModule,
  CopierModule,
  CompareModule,
  ManageModule,
  RecordModule,
  OverviewModule,
  AttentionModule,
  SummaryModule,
  ChecklistModule,
  NotificationsModule,
  AuditModule,
  OperationsModule,
];

/** A feature that is switched off is not loaded, so it has no route, tool or scope. */
export function featuresFor({ COMPETITIONS, WALLET_SIGN_IN }: Pick<Config, 'COMPETITIONS' | 'WALLET_SIGN_IN'>) {
  return [...FEATURES, ...(COMPETITIONS ? [CompetitionsModule, ...(WALLET_SIGN_IN ? [WalletsModule] : [])] : [])];
}

/** What a process needs to send and settle trades. A command that trades runs these too, so that it needs no gateway. */
const TRADING_WORKERS: Type[] = [
  AccountsWorkerModule,
  OrdersWorkerModule,
  FeedWorkerModule,
  GuardWorkerModule,
  RepairsModule,
];

/** What only a worker runs: recurring tasks, queue processors and feed consumers. */
const OTHER_WORKERS: Type[] = [
  AccessWorkerModule,
  ExecutionWorkerModule,
  HooksWorkerModule,
  TradesWorkerModule,
  NotificationsWorkerModule,
  OperationsWorkerModule,
  OverviewWorkerModule,
  TriggersWorkerModule,
  CopierWorkerModule,
  RecordWorkerModule,
];

/** Takes calls: REST, MCP, alerts and the stream. */
@Module({
  imports: [AccessModule, HooksApiModule, McpModule, StreamModule, AdminModule],
  controllers: [ReferenceController],
})
export class ApiModule {}

/** Does all that goes on between calls. */
@Module({})
class WorkerModule {
  static forRoot({ COMPETITIONS, NEWS_FEED_URL }: Config): DynamicModule {
    return {
      module: WorkerModule,
      imports: [
        ...TRADING_WORKERS,
        ...OTHER_WORKERS,
        ...(NEWS_FEED_URL ? [NewsFeedModule] : []),
        ...(COMPETITIONS ? [CompetitionsWorkerModule] : []),
      ],
    };
  }
}

/** A command has a shell's settings and ends in a moment, so it sends no messages, carries out no alerts and deletes nothing. */
@Module({})
class CommandModule {
  static forRoot({ roles }: Config): DynamicModule {
    return { module: CommandModule, imports: [AdminModule, ...(roles.includes('command') ? TRADING_WORKERS : [])] };
  }
}

/** A process: the features' services, and the root module of each of its roles. */
@Module({})
export class GatewayModule {
  static forRoot(config: Config, log: Log, database: Database): DynamicModule {
    const roots = [
      ...(config.roles.includes('api') ? [ApiModule] : []),
      ...(config.roles.includes('worker') ? [WorkerModule.forRoot(config)] : []),
    ];
    return {
      module: GatewayModule,
      imports: [
        PlatformModule.forRoot(config, log, database),
        ...featuresFor(config),
        ...(roots.length > 0 ? roots : [CommandModule.forRoot(config)]),
      ],
    };
  }
}
