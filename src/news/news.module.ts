import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { CalendarStore } from './calendar-store.js';
import { FeedFetcher } from './feed/feed-fetcher.js';
import { NewsCalendar } from './news-calendar.js';
import { NewsController } from './news.controller.js';
import { NewsService } from './news.service.js';

@Module({
  imports: [AuditModule],
  controllers: [NewsController],
  providers: [CalendarStore, NewsCalendar, NewsService],
  exports: [CalendarStore, NewsCalendar],
})
export class NewsModule {}

@Module({ imports: [NewsModule], providers: [FeedFetcher] })
export class NewsFeedModule {}
