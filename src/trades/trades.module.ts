import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { ExecutionModule } from '../execution/execution.module.js';
import { CredentialOwners } from './credential-owners.js';
import { DeliveryWaiter } from './delivery-waiter.js';
import { InstructionEnds } from './instruction-ends.js';
import { InstructionStore } from './instruction-store.js';
import { InstructionsService } from './instructions.service.js';

@Module({
  imports: [AccessModule, AccountsModule, ExecutionModule],
  providers: [InstructionStore, InstructionsService, DeliveryWaiter],
  exports: [InstructionStore, InstructionsService],
})
export class TradesModule {}

@Module({
  imports: [AccessModule, AccountsModule, ExecutionModule, TradesModule],
  providers: [CredentialOwners, InstructionEnds],
})
export class TradesWorkerModule {}
