import { Module } from '@nestjs/common';
import { AccountsModule } from '../../accounts/accounts.module.js';
import { OrdersModule } from '../../orders/orders.module.js';
import { CopierModule } from '../copier.module.js';
import { CompareController } from './compare.controller.js';
import { CopyHistory } from './copy-history.js';
import { CopyLogService } from './copy-log.service.js';

@Module({
  imports: [AccountsModule, CopierModule, OrdersModule],
  controllers: [CompareController],
  providers: [CopyHistory, CopyLogService],
})
export class CompareModule {}
