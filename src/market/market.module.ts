import { Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module.js';
import { MarketController } from './market.controller.js';
import { MarketService } from './market.service.js';
import { SizingService } from './sizing.service.js';

@Module({
  imports: [AccountsModule],
  controllers: [MarketController],
  providers: [MarketService, SizingService],
  exports: [MarketService],
})
export class MarketModule {}
