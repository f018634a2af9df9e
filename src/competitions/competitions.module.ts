import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { KillSwitchModule } from '../kill-switch/kill-switch.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { LeaderboardsService } from './leaderboards.service.js';
import { CompetitionsController } from './competitions.controller.js';
import { CompetitionsService } from './competitions.service.js';
import { DraftsService } from './drafts.service.js';
import { EntriesService } from './entries.service.js';
import { CompetitionNames } from './competition-names.js';
import { CompetitionScorer } from './competition-scorer.js';
import { CompetitionsAdminController } from './competitions-admin.controller.js';
import { WalletsController } from './wallets/wallets.controller.js';
import { WalletsService } from './wallets/wallets.service.js';

@Module({
  imports: [AccessModule, AccountsModule, AuditModule, KillSwitchModule],
  controllers: [CompetitionsController, CompetitionsAdminController],
  providers: [CompetitionNames, LeaderboardsService, CompetitionsService, DraftsService, EntriesService],
})
export class CompetitionsModule {}

@Module({ imports: [AccountsModule, AuditModule, OrdersModule], providers: [CompetitionScorer] })
export class CompetitionsWorkerModule {}

@Module({ imports: [AccessModule], controllers: [WalletsController], providers: [WalletsService] })
export class WalletsModule {}
