import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { KillSwitchModule } from '../kill-switch/kill-switch.module.js';
import { MarketModule } from '../market/market.module.js';
import { NewsModule } from '../news/news.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { ApprovalsService } from './approvals/approvals.service.js';
import { GuardController } from './guard.controller.js';
import { GuardedAccounts } from './guarded-accounts.js';
import { ConductChecks } from './checks/conduct-checks.js';
import { RequestQuotaModule } from './requests/request-quota.module.js';
import { Guard } from './checks/guard.service.js';
import { LimitChecks } from './limits/limit-checks.service.js';
import { FurtherAccounts } from './limits/further-accounts.js';
import { LimitPreviews } from './limits/limit-previews.service.js';
import { LimitsController } from './limits/limits.controller.js';
import { LimitsService } from './limits/limits.service.js';
import { Losses } from './losses/losses.service.js';
import { LossMonitor } from './losses/loss-monitor.js';
import { CalendarWatch } from './news/calendar-watch.js';
import { NewsCheck } from './news/news-check.js';
import { NewsListController } from './news/news-list.controller.js';
import { ManualJudge } from './manual/manual-judge.js';
import { ManualRecords } from './manual/manual-records.js';
import { ManualRemedies } from './manual/manual-remedies.js';
import { ManualWatcher } from './manual/manual-watcher.js';
import { ResetCloser } from './reset/reset-closer.js';
import { ResetWatcher } from './reset/reset-watcher.js';
import { InFlightTracker } from './checks/in-flight-tracker.js';
import { Flattener } from './windows/flattener.js';
import { OrderPuller } from './windows/order-puller.js';
import { OrderRestorer } from './windows/order-restorer.js';
import { PutBackSender } from './windows/put-back-sender.js';
import { Replacements } from './windows/replacements.js';
import { WindowKeeper } from './windows/window-keeper.js';
import { WindowNotices } from './windows/window-notices.js';
import { LargestTrades } from './status/largest-trades.service.js';
import { RiskStatusService } from './status/risk-status.service.js';

@Module({
  imports: [
    AccessModule,
    AccountsModule,
    AuditModule,
    KillSwitchModule,
    MarketModule,
    NewsModule,
    OrdersModule,
    RequestQuotaModule,
  ],
  controllers: [LimitsController, GuardController, NewsListController],
  providers: [
    ApprovalsService,
    ConductChecks,
    Guard,
    LimitChecks,
    LimitPreviews,
    LimitsService,
    FurtherAccounts,
    Losses,
    InFlightTracker,
    LargestTrades,
    NewsCheck,
    ManualRecords,
    RiskStatusService,
  ],
  exports: [RequestQuotaModule, ConductChecks, Guard, ManualRecords, Losses, RiskStatusService],
})
export class GuardModule {}

@Module({
  imports: [AccessModule, AccountsModule, GuardModule, KillSwitchModule, MarketModule, NewsModule, OrdersModule],
  providers: [
    CalendarWatch,
    GuardedAccounts,
    LossMonitor,
    ManualJudge,
    ManualRemedies,
    ManualWatcher,
    ResetCloser,
    ResetWatcher,
    Flattener,
    OrderPuller,
    OrderRestorer,
    PutBackSender,
    Replacements,
    WindowKeeper,
    WindowNotices,
  ],
})
export class GuardWorkerModule {}
