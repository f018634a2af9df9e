import { Module, type DynamicModule } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AdminModule } from '../admin/admin.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { HooksModule } from '../hooks/hooks.module.js';
import { KillSwitchModule } from '../kill-switch/kill-switch.module.js';
import { MarketModule } from '../market/market.module.js';
import { OperationsModule } from '../operations/operations.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { OverviewModule } from '../overview/overview.module.js';
import type { Config } from '../platform/config.js';
import type { Database } from '../platform/database/database.js';
import type { Log } from '../platform/log.js';
import { PlatformModule } from '../platform/platform.module.js';
import { StreamModule } from '../stream/stream.module.js';

export const FEATURES = [
  AccessModule,
  AccountsModule,
  MarketModule,
  OrdersModule,
  KillSwitchModule,
  HooksModule,
  OverviewModule,
  StreamModule,
  AuditModule,
  OperationsModule,
  AdminModule,
];

/** Everything but the ways in, which a CLI command does without. */
@Module({})
export class GatewayModule {
  static forRoot(config: Config, log: Log, database: Database): DynamicModule {
    return { module: GatewayModule, imports: [PlatformModule.forRoot(config, log, database), ...FEATURES] };
  }
}
