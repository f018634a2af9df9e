import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { ExecutionModule } from '../execution/execution.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { InstructionApprovals } from './approval/instruction-approvals.js';
import { CredentialOwners } from './credential-owners.js';
import { DeliveryWaiter } from './delivery-waiter.js';
import { InstructionEnds } from './instruction-ends.js';
import { InstructionRetention } from './instruction-retention.js';
import { InstructionStore } from './instruction-store.js';
import { InstructionsController } from './instructions.controller.js';
import { InstructionsService } from './instructions.service.js';
import { OpenTradeService } from './open-trade.service.js';
import { TradedAccounts } from './traded-accounts.js';
import { TradesController } from './trades.controller.js';

@Module({
  imports: [AccessModule, AccountsModule, AuditModule, ExecutionModule, OrdersModule],
  controllers: [TradesController, InstructionsController],
  providers: [
    InstructionStore,
    InstructionsService,
    InstructionApprovals,
    DeliveryWaiter,
    OpenTradeService,
    TradedAccounts,
  ],
  exports: [DeliveryWaiter, InstructionStore, InstructionsService, InstructionApprovals],
})
export class TradesModule {}

@Module({
  imports: [AccessModule, AccountsModule, ExecutionModule, TradesModule],
  providers: [CredentialOwners, InstructionEnds, InstructionRetention],
})
export class TradesWorkerModule {}
