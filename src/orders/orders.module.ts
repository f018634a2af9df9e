import { BullModule } from '@nestjs/bullmq';
import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { MarketModule } from '../market/market.module.js';
import { TerminalModule } from '../terminal/terminal.module.js';
import { AccountReadings } from './budgets/account-readings.js';
import { BudgetGauges } from './budgets/budget-gauges.js';
import { MoneyMeter } from './budgets/money-meter.js';
import { OpenOrderRetention } from './budgets/open-order-retention.js';
import { LevelCheck } from './level-check.js';
import { OrderCheckService } from './order-check.service.js';
import { OrdersController } from './orders.controller.js';
import { OrdersService } from './orders.service.js';
import { PulledOrderGate } from './pulled/pulled-order-gate.js';
import { PulledOrderStore } from './pulled/pulled-order-store.js';
import { PulledOrders } from './pulled/pulled-orders.js';
import { RequestsController } from './requests.controller.js';
import { RequestsService } from './requests.service.js';
import { CountedRequests } from './requests/counted-requests.js';
import { EntryCounts } from './requests/entry-counts.js';
import { PendingRequests } from './requests/pending-requests.js';
import { RequestReports } from './requests/request-reports.js';
import { RequestStore } from './requests/request-store.js';
import { RequestWaiter } from './requests/request-waiter.js';
import { RestoredRequests } from './requests/restored-requests.js';
import { Retention } from './requests/retention.js';
import { BudgetedTrades } from './sending/budgeted-trades.js';
import { Budgets } from './sending/budgets.js';
import { PreTradeCheck } from './sending/pre-trade-check.js';
import { Intake } from './sending/intake.js';
import { SendProcessor } from './sending/send-processor.js';
import { StalledRequestScanner } from './sending/stalled-request-scanner.js';
import { HostExchange } from './sending/host-exchange.js';
import { RejectionAdvisor } from './sending/rejection-advisor.js';
import { ExitPriority } from './sending/exit-priority.js';
import { SEND_QUEUE, SendQueue } from './sending/send-queue.js';
import { RequestSender } from './sending/sender.js';
import { UnapprovedLots } from './sending/unapproved-lots.js';
import { Settler } from './settlement/settler.js';
import { ClosePositionsService } from './sweeps/close-positions.service.js';
import { Sweeper } from './sweeps/sweeper.js';

@Module({
  imports: [
    AccessModule,
    AccountsModule,
    AuditModule,
    MarketModule,
    TerminalModule,
    BullModule.registerQueue({ name: SEND_QUEUE }),
  ],
  controllers: [OrdersController, RequestsController],
  providers: [
    AccountReadings,
    BudgetGauges,
    CountedRequests,
    MoneyMeter,
    OpenOrderRetention,
    EntryCounts,
    PendingRequests,
    RequestReports,
    RestoredRequests,
    BudgetedTrades,
    Budgets,
    PreTradeCheck,
    ClosePositionsService,
    Intake,
    OrderCheckService,
    OrdersService,
    LevelCheck,
    RejectionAdvisor,
    RequestStore,
    RequestWaiter,
    RequestsService,
    ExitPriority,
    SendQueue,
    HostExchange,
    RequestSender,
    Sweeper,
    UnapprovedLots,
    PulledOrderGate,
    PulledOrderStore,
    PulledOrders,
  ],
  exports: [
    PulledOrderStore,
    PulledOrders,
    BudgetGauges,
    EntryCounts,
    PendingRequests,
    RequestReports,
    RestoredRequests,
    BudgetedTrades,
    Budgets,
    PreTradeCheck,
    SendQueue,
    RequestSender,
    Intake,
    RequestsService,
    RequestStore,
    RequestWaiter,
    ExitPriority,
    Sweeper,
  ],
})
export class OrdersModule {}

@Module({
  imports: [AccountsModule, AuditModule, OrdersModule],
  providers: [Retention, SendProcessor, Settler, StalledRequestScanner],
})
export class OrdersWorkerModule {}
