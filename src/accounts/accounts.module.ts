import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { TerminalModule } from '../terminal/terminal.module.js';
import { AccountLookup } from './account-lookup.js';
import { AccountNames } from './account-names.js';
import { AccountNaming } from './account-naming.service.js';
import { AccountRepository } from './account-repository.js';
import { AccountsController } from './accounts.controller.js';
import { AccountsService } from './accounts.service.js';
import { AccountSetupController } from './account-setup.controller.js';
import { AccountSetupService } from './account-setup.service.js';
import { PriceForwarder } from './price-forwarder.js';
import { PriceSourcesService } from './price-sources.service.js';
import { HostsController } from './hosts.controller.js';
import { HostsService } from './hosts.service.js';
import { LifecycleService } from './lifecycle.service.js';
import { NamedAccounts } from './named-accounts.js';
import { PaperController } from './paper.controller.js';
import { PaperService } from './paper.service.js';

@Module({
  imports: [AccessModule, AuditModule, TerminalModule],
  controllers: [AccountsController, AccountSetupController, PaperController, HostsController],
  providers: [
    AccountLookup,
    AccountNames,
    AccountNaming,
    AccountRepository,
    AccountsService,
    PriceSourcesService,
    AccountSetupService,
    HostsService,
    LifecycleService,
    NamedAccounts,
    PaperService,
  ],
  exports: [
    AccountLookup,
    AccountRepository,
    AccountsService,
    PriceSourcesService,
    AccountSetupService,
    HostsService,
    LifecycleService,
    NamedAccounts,
  ],
})
export class AccountsModule {}

@Module({ imports: [AccountsModule, TerminalModule], providers: [PriceForwarder] })
export class AccountsWorkerModule {}
