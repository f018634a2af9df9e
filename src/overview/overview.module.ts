import { Module } from '@nestjs/common';
import { MarketModule } from '../market/market.module.js';
import { TerminalModule } from '../terminal/terminal.module.js';
import { EquityService } from './equity.service.js';
import { HealthController } from './health.controller.js';
import { OverviewController } from './overview.controller.js';
import { PerformanceService } from './performance.service.js';

@Module({
  imports: [MarketModule, TerminalModule],
  controllers: [HealthController, OverviewController],
  providers: [EquityService, PerformanceService],
  exports: [EquityService],
})
export class OverviewModule {}
