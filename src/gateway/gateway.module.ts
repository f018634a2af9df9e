import { Module, type DynamicModule } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AdminModule } from '../admin/admin.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { CompetitionsModule, WalletsModule } from '../competitions/competitions.module.js';
import { GuardModule } from '../guard/guard.module.js';
import { HooksModule } from '../hooks/hooks.module.js';
import { KillSwitchModule } from '../kill-switch/kill-switch.module.js';
import { MarketModule } from '../market/market.module.js';
import { NotificationsModule } from '../notifications/notifications.module.js';
import { OperationsModule } from '../operations/operations.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { OverviewModule } from '../overview/overview.module.js';
import type { Config } from '../platform/config.js';
import type { Database } from '../platform/database/database.js';
import type { Log } from '../platform/log.js';
import { PlatformModule } from '../platform/platform.module.js';
import { RepairsModule } from '../repairs/repairs.module.js';
import { StreamModule } from '../stream/stream.module.js';

const FEATURES = [
  AccessModule,
  AccountsModule,
  MarketModule,
  OrdersModule,
  RepairsModule,
  KillSwitchModule,
  GuardModule,
  HooksModule,
  OverviewModule,
  StreamModule,
  NotificationsModule,
  AuditModule,
  OperationsModule,
  AdminModule,
];

/** What is not switched on is not there: it has no route, tool or scope. */
export function featuresFor({ COMPETITIONS, WALLET_SIGN_IN }: Pick<Config, 'COMPETITIONS' | 'WALLET_SIGN_IN'>) {
  return [...FEATURES, ...(COMPETITIONS ? [CompetitionsModule, ...(WALLET_SIGN_IN ? [WalletsModule] : [])] : [])];
}

/** Everything but the ways in, which a CLI command does without. */
@Module({})
export class GatewayModule {
  static forRoot(config: Config, log: Log, database: Database): DynamicModule {
    return { module: GatewayModule, imports: [PlatformModule.forRoot(config, log, database), ...featuresFor(config)] };
  }
}
