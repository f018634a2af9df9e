import { Module } from '@nestjs/common';
import { AccountsModule } from '../../accounts/accounts.module.js';
import { AuditModule } from '../../audit/audit.module.js';
import { CopierModule } from '../../copier/copier.module.js';
import { ExecutionModule } from '../../execution/execution.module.js';
import { HooksModule } from '../../hooks/hooks.module.js';
import { NewsModule } from '../../news/news.module.js';
import { OrdersModule } from '../../orders/orders.module.js';
import { TradesModule } from '../../trades/trades.module.js';
import { AttentionController } from './attention.controller.js';
import { AttentionService } from './attention.service.js';
import { Situations } from './situations.js';

@Module({
  imports: [
    AccountsModule,
    AuditModule,
    CopierModule,
    ExecutionModule,
    HooksModule,
    NewsModule,
    OrdersModule,
    TradesModule,
  ],
  controllers: [AttentionController],
  providers: [AttentionService, Situations],
  exports: [AttentionService],
})
export class AttentionModule {}
