import { Module } from '@nestjs/common';
import { AccountsModule } from '../../accounts/accounts.module.js';
import { ExecutionModule } from '../../execution/execution.module.js';
import { OrdersModule } from '../../orders/orders.module.js';
import { TriggersModule } from '../../triggers/triggers.module.js';
import { AttentionModule } from '../attention/attention.module.js';
import { OverviewModule } from '../overview.module.js';
import { SummaryController } from './summary.controller.js';
import { SummaryService } from './summary.service.js';

@Module({
  imports: [AccountsModule, AttentionModule, ExecutionModule, OrdersModule, OverviewModule, TriggersModule],
  controllers: [SummaryController],
  providers: [SummaryService],
})
export class SummaryModule {}
