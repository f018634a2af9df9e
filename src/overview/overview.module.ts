import { Inject, Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module.js';
import { Feed } from '../feed/feed.js';
import { FeedModule } from '../feed/feed.module.js';
import { GuardModule } from '../guard/guard.module.js';
import { MarketModule } from '../market/market.module.js';
import { NewsModule } from '../news/news.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { Log } from '../platform/log.js';
import { TerminalModule } from '../terminal/terminal.module.js';
import { AccountReader } from './account-reader.js';
import { EquityService } from './equity.service.js';
import { HealthController } from './health.controller.js';
import { NoticeList } from './notices/notice-list.service.js';
import { NoticesController } from './notices/notices.controller.js';
import { OverviewController } from './overview.controller.js';
import { StandingsController } from './standings.controller.js';
import { StandingsService } from './standings.service.js';

@Module({
  imports: [AccountsModule, FeedModule, GuardModule, MarketModule, NewsModule, OrdersModule, TerminalModule],
  controllers: [HealthController, NoticesController, OverviewController, StandingsController],
  providers: [AccountReader, EquityService, NoticeList, StandingsService],
  exports: [EquityService, StandingsService],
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
