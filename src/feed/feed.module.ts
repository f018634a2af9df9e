import { Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module.js';
import { TerminalModule } from '../terminal/terminal.module.js';
import { AccountLeases } from './account-leases.js';
import { FeedConsumers } from './feed-consumers.js';
import { Feed } from './feed.js';
import { FeedOrphans } from './orphans.js';

@Module({ imports: [TerminalModule], providers: [AccountLeases, Feed], exports: [AccountLeases, Feed] })
export class FeedModule {}

@Module({
  imports: [AccountsModule, FeedModule, TerminalModule],
  providers: [FeedConsumers, FeedOrphans],
})
export class FeedWorkerModule {}
