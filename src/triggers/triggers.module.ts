import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { ExecutionModule } from '../execution/execution.module.js';
import { TerminalModule } from '../terminal/terminal.module.js';
import { TradesModule } from '../trades/trades.module.js';
import { Conditions } from './conditions.service.js';
import { TriggerEndings } from './trigger-endings.js';
import { TriggerFinisher } from './trigger-finisher.js';
import { TriggerRunner } from './trigger-runner.js';
import { TriggerStore } from './trigger-store.js';
import { TriggersController } from './triggers.controller.js';
import { TriggersService } from './triggers.service.js';
import { TriggerTimer } from './watching/trigger-timer.js';
import { PriceWatcher, ProfitWatcher } from './watching/trigger-watcher.js';

@Module({
  imports: [AccessModule, AccountsModule, AuditModule, ExecutionModule],
  controllers: [TriggersController],
  providers: [TriggerStore, TriggersService, TriggerEndings, Conditions],
  exports: [TriggerStore, TriggersService, TriggerEndings],
})
export class TriggersModule {}

@Module({
  imports: [AccessModule, AccountsModule, TerminalModule, TradesModule, TriggersModule],
  providers: [PriceWatcher, ProfitWatcher, TriggerTimer, TriggerRunner, TriggerFinisher],
})
export class TriggersWorkerModule {}
