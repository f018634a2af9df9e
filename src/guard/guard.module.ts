import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { KillSwitchModule } from '../kill-switch/kill-switch.module.js';
import { MarketModule } from '../market/market.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { ApprovalsService } from './approvals.service.js';
import { GuardController } from './guard.controller.js';
import { Guard } from './guard.service.js';
import { LimitChecks } from './limit-checks.service.js';
import { LimitsService } from './limits.service.js';
import { Losses } from './losses.service.js';
import { LossMonitor } from './loss-monitor.js';
import { InFlightTracker } from './in-flight-tracker.js';
import { WeekendCloser } from './weekend-closer.js';

@Module({
  imports: [AccessModule, AccountsModule, AuditModule, KillSwitchModule, MarketModule, OrdersModule],
  controllers: [GuardController],
  providers: [ApprovalsService, Guard, LimitChecks, LimitsService, Losses, InFlightTracker],
  exports: [LimitsService, Losses],
})
export class GuardModule {}

@Module({
  imports: [AccountsModule, GuardModule, KillSwitchModule, OrdersModule],
  providers: [LossMonitor, WeekendCloser],
})
export class GuardWorkerModule {}
