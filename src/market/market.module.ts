import { Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module.js';
import { MarketController } from './market.controller.js';
import { MarketService } from './market.service.js';
import { SizingService } from './sizing.service.js';
import { SpellingService } from './spelling.service.js';

@Module({
  imports: [AccountsModule],
  controllers: [MarketController],
  providers: [MarketService, SizingService, SpellingService],
  exports: [MarketService, SpellingService],
})
export class MarketModule {}
