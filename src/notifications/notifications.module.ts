import { BullModule } from '@nestjs/bullmq';
import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { RecordModule } from '../record/record.module.js';
import { TerminalModule } from '../terminal/terminal.module.js';
import { ChannelNames } from './channel-names.js';
import { ChannelSender } from './channel-sender.js';
import { ChannelsController } from './channels.controller.js';
import { ChannelsService } from './channels.service.js';
import { DayReader } from './daily/day-reader.js';
import { SummaryWriter } from './daily/summary-writer.js';
import { FillNotifier } from './fill-notifier.js';
import { Heartbeat } from './heartbeat.js';
import { NOTIFY_QUEUE, NotificationQueue } from './notification-queue.js';
import { OutageNotifier } from './outage-notifier.js';
import { NotificationProcessor } from './notification-processor.js';

@Module({
  imports: [AuditModule],
  controllers: [ChannelsController],
  providers: [ChannelNames, ChannelSender, ChannelsService],
  exports: [ChannelSender],
})
export class NotificationsModule {}

@Module({
  imports: [
    AccessModule,
    AccountsModule,
    NotificationsModule,
    RecordModule,
    TerminalModule,
    BullModule.registerQueue({ name: NOTIFY_QUEUE }),
  ],
  providers: [
    DayReader,
    FillNotifier,
    Heartbeat,
    NotificationProcessor,
    NotificationQueue,
    OutageNotifier,
    SummaryWriter,
  ],
})
export class NotificationsWorkerModule {}
