import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { ExecutionModule } from '../execution/execution.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { BuilderController } from './builder/builder.controller.js';
import { GapWatch } from './gaps/gap-watch.js';
import { HookOwnerLookup } from './hook-owner.js';
import { AlertIntake } from './intake/alert-intake.js';
import { AlertRecorder } from './intake/alert-recorder.js';
import { ByHandController } from './intake/by-hand.controller.js';
import { DryRuns } from './intake/dry-runs.service.js';
import { HookRoute } from './intake/hook-route.js';
import { KnownUrls } from './intake/known-urls.js';
import { QuotaCounters } from './intake/quota-counters.js';
import { RefusalNotices } from './intake/refusal-notices.js';
import { Resends } from './intake/resends.service.js';
import { AlertLogController } from './log/alert-log.controller.js';
import { AlertLog } from './log/alert-log.service.js';
import { AlertRetention } from './log/alert-retention.js';
import { IdleAlerts } from './log/idle-alerts.js';
import { LogAllowances } from './log/log-allowances.js';
import { OwnedController } from './owned/owned.controller.js';
import { OwnedService } from './owned/owned.service.js';
import { HookNames } from './setup/hook-names.js';
import { HookUrls } from './setup/hook-urls.service.js';
import { HooksController } from './setup/hooks.controller.js';
import { HooksService } from './setup/hooks.service.js';
import { TargetLookup } from './setup/target-lookup.js';
import { UrlHolders } from './setup/url-holders.service.js';

@Module({
  imports: [AccessModule, AccountsModule, AuditModule, ExecutionModule, OrdersModule],
  controllers: [BuilderController, HooksController, ByHandController, AlertLogController, OwnedController],
  providers: [
    HookNames,
    HooksService,
    HookUrls,
    TargetLookup,
    UrlHolders,
    OwnedService,
    AlertLog,
    LogAllowances,
    HookRoute,
    AlertIntake,
    KnownUrls,
    AlertRecorder,
    QuotaCounters,
    RefusalNotices,
    DryRuns,
    Resends,
  ],
  exports: [AlertLog, HooksService, LogAllowances],
})
export class HooksModule {}

@Module({ imports: [AccountsModule, ExecutionModule], providers: [GapWatch] })
export class HooksApiModule {}

@Module({ imports: [HooksModule, ExecutionModule], providers: [HookOwnerLookup, AlertRetention, IdleAlerts] })
export class HooksWorkerModule {}
