import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { KillSwitchModule } from '../kill-switch/kill-switch.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { WatcherModule } from '../watcher/watcher.module.js';
import { Boards } from './boards.service.js';
import { CompetitionsController } from './competitions.controller.js';
import { CompetitionsService } from './competitions.service.js';
import { EntriesService } from './entries.service.js';
import { Referee } from './referee.js';
import { StewardsController } from './stewards.controller.js';
import { WalletsController } from './wallets/wallets.controller.js';
import { WalletsService } from './wallets/wallets.service.js';

@Module({
  imports: [AccessModule, AccountsModule, AuditModule, KillSwitchModule, OrdersModule, WatcherModule],
  controllers: [CompetitionsController, StewardsController],
  providers: [Boards, CompetitionsService, EntriesService, Referee],
})
export class CompetitionsModule {}

@Module({ imports: [AccessModule], controllers: [WalletsController], providers: [WalletsService] })
export class WalletsModule {}
