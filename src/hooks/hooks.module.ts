import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { KillSwitchModule } from '../kill-switch/kill-switch.module.js';
import { MarketModule } from '../market/market.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { SealedColumns } from '../platform/sealed-columns.js';
import { WatcherModule } from '../watcher/watcher.module.js';
import { BuilderController } from './builder/builder.controller.js';
import { DeliveryProcessor } from './deliveries/delivery-processor.js';
import { DeliveryNotices } from './deliveries/delivery-notices.js';
import { DeliveryQueue } from './deliveries/delivery-queue.js';
import { DeliveryStore } from './deliveries/delivery-store.js';
import { EntryPart } from './deliveries/entry-part.js';
import { EntryPlanner } from './deliveries/entry-planner.js';
import { ExitPart } from './deliveries/exit-part.js';
import { KillPart } from './deliveries/kill-part.js';
import { LaneFinder } from './deliveries/lane-finder.js';
import { ModifyPart } from './deliveries/modify-part.js';
import { ProtectPart } from './deliveries/protect-part.js';
import { StepTaker } from './deliveries/step-taker.js';
import { GapWatch } from './gaps/gap-watch.js';
import { AlertIntake } from './intake/alert-intake.js';
import { ByHandController } from './intake/by-hand.controller.js';
import { DryRuns } from './intake/dry-runs.service.js';
import { HookRoute } from './intake/hook-route.js';
import { Ledger } from './intake/ledger.js';
import { Meters } from './intake/meters.js';
import { ProvedUrls } from './intake/proved-urls.js';
import { RefusalNotices } from './intake/refusal-notices.js';
import { Resends } from './intake/resends.service.js';
import { BookStore } from './lanes/book-store.js';
import { LaneReader } from './lanes/lane-reader.js';
import { OwnedController } from './lanes/owned.controller.js';
import { OwnedService } from './lanes/owned.service.js';
import { AlertLogController } from './log/alert-log.controller.js';
import { AlertLog } from './log/alert-log.service.js';
import { AlertRetention } from './log/alert-retention.js';
import { IdleAlerts } from './log/idle-alerts.js';
import { LogAllowances } from './log/log-allowances.js';
import { HookUrls } from './setup/hook-urls.service.js';
import { Hook } from './setup/hook.entity.js';
import { HooksController } from './setup/hooks.controller.js';
import { HooksService } from './setup/hooks.service.js';
import { UrlHolders } from './setup/url-holders.service.js';
import { LaneWatch } from './stops/lane-watch.js';
import { StalledStops } from './stops/stalled-stops.js';
import { StopKeeper } from './stops/stop-keeper.js';
import { SymbolMapsController } from './symbols/symbol-maps.controller.js';
import { SymbolMapsService } from './symbols/symbol-maps.service.js';
import { SymbolResolver } from './symbols/symbol-resolver.js';

@Module({
  imports: [AccessModule, AccountsModule, AuditModule, KillSwitchModule, MarketModule, OrdersModule, WatcherModule],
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
})
export class HooksModule {
  constructor(sealed: SealedColumns) {
    sealed.register('URL', Hook, 'sealedSecret');
  }
}
