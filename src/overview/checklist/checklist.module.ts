import { Module } from '@nestjs/common';
import { AccessModule } from '../../access/access.module.js';
import { AccountsModule } from '../../accounts/accounts.module.js';
import { HooksModule } from '../../hooks/hooks.module.js';
import { OrdersModule } from '../../orders/orders.module.js';
import { ChecklistController } from './checklist.controller.js';
import { ChecklistService } from './checklist.service.js';

@Module({
  imports: [AccessModule, AccountsModule, HooksModule, OrdersModule],
  controllers: [ChecklistController],
  providers: [ChecklistService],
})
export class ChecklistModule {}
