import { Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { RepairSteps } from './repair-steps.service.js';
import { Repairs } from './repairs.service.js';

@Module({
  imports: [AccountsModule, OrdersModule],
  providers: [Repairs, RepairSteps],
})
export class RepairsModule {}
