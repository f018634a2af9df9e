import { Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module.js';
import { Commissions } from './commissions.service.js';
import { FiguresService } from './figures.service.js';
import { MarketController } from './market.controller.js';
import { MarketService } from './market.service.js';
import { ProfitService } from './profit.service.js';
import { RiskPricing } from './risk-pricing.service.js';
import { SizingService } from './sizing.service.js';
import { SpellingService } from './spelling.service.js';

@Module({
  imports: [AccountsModule],
  controllers: [MarketController],
  providers: [ProfitService, Commissions, FiguresService, MarketService, RiskPricing, SizingService, SpellingService],
  exports: [Commissions, MarketService, RiskPricing, SpellingService],
})
export class MarketModule {}
