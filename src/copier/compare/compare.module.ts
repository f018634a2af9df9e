import { Module } from '@nestjs/common';
import { AccountsModule } from '../../accounts/accounts.module.js';
import { ExecutionModule } from '../../execution/execution.module.js';
import { OrdersModule } from '../../orders/orders.module.js';
import { TerminalModule } from '../../terminal/terminal.module.js';
import { TradesModule } from '../../trades/trades.module.js';
import { CopierModule } from '../copier.module.js';
import { AlignmentService } from './alignment.service.js';
import { CompareController } from './compare.controller.js';
import { CopyHistory } from './copy-history.js';
import { CopyLogService } from './copy-log.service.js';
import { ReviewStore } from './review-store.js';
import { StandingReader } from './standing-reader.js';

@Module({
  imports: [AccountsModule, CopierModule, ExecutionModule, OrdersModule, TerminalModule, TradesModule],
  controllers: [CompareController],
  providers: [CopyHistory, CopyLogService, StandingReader, ReviewStore, AlignmentService],
})
export class CompareModule {}
