import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { HooksModule } from '../hooks/hooks.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { AdminController } from './admin.controller.js';
import { FiguresService } from './figures.service.js';
import { OperatorKeysController } from './operator-keys.controller.js';
import { TasksController } from './tasks.controller.js';

@Module({
  imports: [AccessModule, AccountsModule, AuditModule, HooksModule, OrdersModule],
  controllers: [AdminController, OperatorKeysController, TasksController],
  providers: [FiguresService],
})
export class AdminModule {}
