import { Module } from '@nestjs/common';
import { AccountsModule } from '../../accounts/accounts.module.js';
import { ExecutionModule } from '../../execution/execution.module.js';
import { MarketModule } from '../../market/market.module.js';
import { OrdersModule } from '../../orders/orders.module.js';
import { TradesModule } from '../trades.module.js';
import { ManageService } from './manage.service.js';
import { OutcomeReader } from './outcome-reader.js';
import { PositionChooser } from './position-chooser.js';
import { PositionList } from './position-list.js';
import { PositionsController } from './positions.controller.js';

@Module({
  imports: [AccountsModule, ExecutionModule, MarketModule, OrdersModule, TradesModule],
  controllers: [PositionsController],
  providers: [ManageService, OutcomeReader, PositionChooser, PositionList],
})
export class ManageModule {}
