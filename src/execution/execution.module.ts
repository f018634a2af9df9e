import { BullModule } from '@nestjs/bullmq';
import { Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { RequestQuotaModule } from '../guard/requests/request-quota.module.js';
import { KillSwitchModule } from '../kill-switch/kill-switch.module.js';
import { MarketModule } from '../market/market.module.js';
import { NewsModule } from '../news/news.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { AccountGatherer } from './deliveries/account-gatherer.js';
import { CopyPlanner } from './deliveries/copy-planner.js';
import { DeliveryLog } from './deliveries/delivery-log.js';
import { DeliveryNotices } from './deliveries/delivery-notices.js';
import { DeliveryProcessor } from './deliveries/delivery-processor.js';
import { DELIVER_QUEUE, DeliveryQueue } from './deliveries/delivery-queue.js';
import { DeliveryRunner } from './deliveries/delivery-runner.js';
import { DeliveryStore } from './deliveries/delivery-store.js';
import { DryEntryCheck } from './deliveries/dry-entry-check.js';
import { EntryPhase } from './deliveries/entry-phase.js';
import { EntryPlanner } from './deliveries/entry-planner.js';
import { ExitPhase } from './deliveries/exit-phase.js';
import { KillPhase } from './deliveries/kill-phase.js';
import { LaneFinder } from './deliveries/lane-finder.js';
import { LossAtStop } from './deliveries/loss-at-stop.js';
import { ModifyPhase } from './deliveries/modify-phase.js';
import { OrderPlanner } from './deliveries/order-planner.js';
import { OwnerBudgets } from './deliveries/owner-budgets.js';
import { ModifyReader } from './deliveries/modify-reader.js';
import { ProtectPhase } from './deliveries/protect-phase.js';
import { StepSubmitter } from './deliveries/step-submitter.js';
import { ExecutionService } from './execution.service.js';
import { BreakEvenCosts } from './exit-plans/break-even-costs.js';
import { ExitPlanNotices } from './exit-plans/exit-plan-notices.js';
import { ExitPlanReader } from './exit-plans/exit-plan-reader.js';
import { ExitPlanRunner } from './exit-plans/exit-plan-runner.js';
import { ExitPlanStore } from './exit-plans/exit-plan-store.js';
import { ExitPlanTrader } from './exit-plans/exit-plan-trader.js';
import { OrderLadders } from './exit-plans/order-ladders.js';
import { PendingRungs } from './exit-plans/pending-rungs.js';
import { PlanRequests } from './exit-plans/plan-requests.js';
import { PlanWaits } from './exit-plans/plan-waits.js';
import { TimedExits } from './exit-plans/timed-exits.js';
import { OwnerRegistry } from './instructions/owner-registry.js';
import { LaneUpkeep } from './lane-upkeep.js';
import { LanesService } from './lanes.service.js';
import { LaneReader } from './lanes/lane-reader.js';
import { OwnershipStore } from './lanes/ownership-store.js';
import { OrphanCleanup } from './orphan-cleanup.js';
import { PlanStandings } from './plan-standings.js';
import { PositionPlans } from './position-plans.js';
import { SymbolMapsController } from './symbols/symbol-maps.controller.js';
import { SymbolMapsService } from './symbols/symbol-maps.service.js';
import { SymbolResolver } from './symbols/symbol-resolver.js';

const SHARED = [
  ExecutionService,
  LanesService,
  DeliveryLog,
  DeliveryStore,
  DeliveryQueue,
  OwnershipStore,
  ExitPlanStore,
  LaneReader,
  PositionPlans,
  PlanStandings,
  ExitPlanReader,
  OrderLadders,
  BreakEvenCosts,
  PlanWaits,
  SymbolResolver,
];

@Module({
  imports: [
    AccountsModule,
    AuditModule,
    MarketModule,
    NewsModule,
    OrdersModule,
    RequestQuotaModule,
    BullModule.registerQueue({ name: DELIVER_QUEUE }),
  ],
  controllers: [SymbolMapsController],
  providers: [...SHARED, SymbolMapsService, PendingRungs],
  exports: [...SHARED, SymbolMapsService],
})
export class ExecutionModule {}

@Module({
  imports: [ExecutionModule, AccountsModule, KillSwitchModule, MarketModule, OrdersModule],
  providers: [
    DeliveryProcessor,
    DeliveryRunner,
    DeliveryNotices,
    OwnerRegistry,
    OwnerBudgets,
    StepSubmitter,
    LaneFinder,
    AccountGatherer,
    ExitPhase,
    EntryPhase,
    EntryPlanner,
    CopyPlanner,
    OrderPlanner,
    DryEntryCheck,
    LossAtStop,
    ProtectPhase,
    ModifyPhase,
    ModifyReader,
    KillPhase,
    LaneUpkeep,
    ExitPlanRunner,
    ExitPlanTrader,
    ExitPlanNotices,
    PlanRequests,
    TimedExits,
    OrphanCleanup,
  ],
})
export class ExecutionWorkerModule {}
