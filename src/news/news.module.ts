import { Module } from '@nestjs/common';
import { CalendarStore } from './calendar-store.js';
import { NewsCalendar } from './news-calendar.js';

@Module({
  providers: [CalendarStore, NewsCalendar],
  exports: [NewsCalendar],
})
export class NewsModule {}
