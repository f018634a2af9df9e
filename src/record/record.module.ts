import { Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module.js';
import { ExecutionModule } from '../execution/execution.module.js';
import { FeedModule } from '../feed/feed.module.js';
import { MarketModule } from '../market/market.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { TerminalModule } from '../terminal/terminal.module.js';
import { TradesModule } from '../trades/trades.module.js';
import { PerformanceController } from './performance/performance.controller.js';
import { PerformanceService } from './performance/performance.service.js';
import { ResultDays } from './performance/result-days.js';
import { MeasuredFills } from './quality/measured-fills.js';
import { QualityMetrics } from './quality/quality-metrics.js';
import { QualityController } from './quality/quality.controller.js';
import { QualityService } from './quality/quality.service.js';
import { RecordCleanup } from './record-cleanup.js';
import { RecordStore } from './record-store.js';
import { RecordedAccounts } from './recorded-accounts.js';
import { DealFactsReader } from './recording/deal-facts-reader.js';
import { DealRecorder } from './recording/deal-recorder.js';
import { HistoryReader } from './recording/history-reader.js';
import { LotValues } from './recording/lot-values.js';
import { OriginReader } from './recording/origin-reader.js';
import { RecordKeeper } from './recording/record-keeper.js';
import { UnrecordedOrigins } from './recording/unrecorded-origins.js';
import { TradeHighlights } from './trades/trade-highlights.js';
import { TradeListController } from './trades/trade-list.controller.js';
import { TradeList } from './trades/trade-list.service.js';
import { TradeNotes } from './trades/trade-notes.js';
import { TradeReports } from './trades/trade-reports.js';
import { TypedFilters } from './typed-filters.js';

@Module({
  imports: [AccountsModule, ExecutionModule, FeedModule, MarketModule, OrdersModule, TerminalModule, TradesModule],
  controllers: [TradeListController, PerformanceController, QualityController],
  providers: [
    DealFactsReader,
    DealRecorder,
    HistoryReader,
    LotValues,
    MeasuredFills,
    OriginReader,
    PerformanceService,
    QualityMetrics,
    QualityService,
    RecordedAccounts,
    RecordKeeper,
    RecordStore,
    ResultDays,
    TradeHighlights,
    TradeList,
    TradeNotes,
    TradeReports,
    TypedFilters,
  ],
  exports: [OriginReader, PerformanceService, RecordedAccounts, RecordStore, TradeHighlights],
})
export class RecordModule {}

@Module({ imports: [AccountsModule, OrdersModule, RecordModule], providers: [RecordCleanup, UnrecordedOrigins] })
export class RecordWorkerModule {}
