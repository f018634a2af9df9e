import { Inject, Module } from '@nestjs/common';
import { Feed } from '../feed/feed.js';
import { FeedModule } from '../feed/feed.module.js';
import { MarketModule } from '../market/market.module.js';
import { Log } from '../platform/log.js';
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

@Module({ imports: [FeedModule, OverviewModule] })
export class OverviewWorkerModule {
  constructor(feed: Feed, equity: EquityService, @Inject(Log) log: Log) {
    feed.onEquity((readings) => {
      equity
        .record(readings)
        .catch((err: unknown) => log.warn({ err }, 'A minute of the equity curves was not stored'));
    });
  }
}
