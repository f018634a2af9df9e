import { BullModule } from '@nestjs/bullmq';
import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { KillSwitchModule } from '../kill-switch/kill-switch.module.js';
import { MarketModule } from '../market/market.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { WatcherModule } from '../watcher/watcher.module.js';
import { BuilderController } from './builder/builder.controller.js';
import { DeliveryProcessor } from '../execution/deliveries/delivery-processor.js';
import { DeliveryNotices } from '../execution/deliveries/delivery-notices.js';
import { DELIVER_QUEUE, DeliveryQueue } from '../execution/deliveries/delivery-queue.js';
import { DeliveryWorker } from '../execution/deliveries/delivery-worker.js';
import { DeliveryStore } from '../execution/deliveries/delivery-store.js';
import { EntryPart } from '../execution/deliveries/entry-phase.js';
import { EntryPlanner } from '../execution/deliveries/entry-planner.js';
import { ExitPart } from '../execution/deliveries/exit-phase.js';
import { KillPart } from '../execution/deliveries/kill-phase.js';
import { LaneFinder } from '../execution/deliveries/lane-finder.js';
import { ModifyPart } from '../execution/deliveries/modify-phase.js';
import { ProtectPart } from '../execution/deliveries/protect-phase.js';
import { StepTaker } from '../execution/deliveries/step-submitter.js';
import { GapWatch } from './gaps/gap-watch.js';
import { AlertIntake } from './intake/alert-intake.js';
import { ByHandController } from './intake/by-hand.controller.js';
import { DryRuns } from './intake/dry-runs.service.js';
import { HookRoute } from './intake/hook-route.js';
import { Ledger } from './intake/alert-recorder.js';
import { Meters } from './intake/meters.js';
import { ProvedUrls } from './intake/proved-urls.js';
import { RefusalNotices } from './intake/refusal-notices.js';
import { Resends } from './intake/resends.service.js';
import { BookStore } from '../execution/lanes/lane-store.js';
import { LaneReader } from '../execution/lanes/lane-reader.js';
import { OwnedController } from '../execution/lanes/owned.controller.js';
import { OwnedService } from '../execution/lanes/owned.service.js';
import { AlertLogController } from './log/alert-log.controller.js';
import { AlertLog } from './log/alert-log.service.js';
import { AlertRetention } from './log/alert-retention.js';
import { IdleAlerts } from './log/idle-alerts.js';
import { LogAllowances } from './log/log-allowances.js';
import { HookUrls } from './setup/hook-urls.service.js';
import { HooksController } from './setup/hooks.controller.js';
import { HooksService } from './setup/hooks.service.js';
import { UrlHolders } from './setup/url-holders.service.js';
import { LaneWatch } from '../execution/exit-plans/lane-watch.js';
import { StalledStops } from '../execution/exit-plans/stalled-stops.js';
import { StopKeeper } from '../execution/exit-plans/stop-keeper.js';
import { SymbolMapsController } from '../execution/symbols/symbol-maps.controller.js';
import { SymbolMapsService } from '../execution/symbols/symbol-maps.service.js';
import { SymbolResolver } from '../execution/symbols/symbol-resolver.js';

@Module({
  imports: [
    AccessModule,
    AccountsModule,
    AuditModule,
    KillSwitchModule,
    MarketModule,
    OrdersModule,
    WatcherModule,
    BullModule.registerQueue({ name: DELIVER_QUEUE }),
  ],
  controllers: [
    BuilderController,
    HooksController,
    ByHandController,
    AlertLogController,
    SymbolMapsController,
    OwnedController,
  ],
  providers: [
    HooksService,
    HookUrls,
    UrlHolders,
    SymbolMapsService,
    AlertLog,
    AlertRetention,
    IdleAlerts,
    LogAllowances,
    HookRoute,
    AlertIntake,
    ProvedUrls,
    Ledger,
    Meters,
    RefusalNotices,
    GapWatch,
    DryRuns,
    Resends,
    DeliveryQueue,
    DeliveryProcessor,
    DeliveryStore,
    DeliveryNotices,
    StepTaker,
    LaneFinder,
    SymbolResolver,
    ExitPart,
    EntryPart,
    EntryPlanner,
    ProtectPart,
    ModifyPart,
    KillPart,
    BookStore,
    LaneReader,
    OwnedService,
    LaneWatch,
    StopKeeper,
    StalledStops,
  ],
  exports: [DeliveryProcessor, DeliveryQueue, DeliveryStore, HooksService],
})
export class HooksModule {}

@Module({ imports: [HooksModule], providers: [DeliveryWorker] })
export class HooksWorkerModule {}
