import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { ExecutionModule } from '../execution/execution.module.js';
import { RequestQuotaModule } from '../guard/requests/request-quota.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { TerminalModule } from '../terminal/terminal.module.js';
import { CopierAccounts } from './copier-accounts.js';
import { CopierChanges } from './copier-changes.js';
import { CopierEndings } from './copier-endings.js';
import { CopierLookup } from './copier-lookup.js';
import { CopierNotifier } from './copier-notifier.js';
import { CopierOwnerLookup } from './copier-owner.js';
import { CopierStore } from './copier-store.js';
import { CopierSuspensions } from './copier-suspensions.js';
import { CopiersController } from './copiers.controller.js';
import { CopiersService } from './copiers.service.js';
import { CopyEventRetention } from './leader/event-retention.js';
import { LeaderReader } from './leader/leader-reader.js';
import { LeaderRecords } from './leader/leader-records.js';
import { LeaderWatcher } from './leader/leader-watcher.js';
import { LevelPacing } from './leader/level-pacing.js';
import { PartyReader } from './leader/party-reader.js';
import { OpenCopies } from './open-copies.js';

const SHARED = [CopierStore, CopierLookup, OpenCopies, LeaderRecords, LeaderReader, PartyReader];

@Module({
  imports: [AccessModule, AccountsModule, AuditModule, ExecutionModule, OrdersModule, TerminalModule],
  controllers: [CopiersController],
  providers: [
    ...SHARED,
    CopierOwnerLookup,
    CopierChanges,
    CopiersService,
    CopierEndings,
    CopierSuspensions,
    CopierAccounts,
  ],
  exports: [...SHARED, CopierChanges],
})
export class CopierModule {}

@Module({
  imports: [CopierModule, ExecutionModule, RequestQuotaModule, TerminalModule],
  providers: [LeaderWatcher, LevelPacing, CopyEventRetention, CopierNotifier],
})
export class CopierWorkerModule {}
