import { Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { TerminalModule } from '../terminal/terminal.module.js';
import { WatcherModule } from '../watcher/watcher.module.js';
import { Carriers } from './carriers.js';
import { ChannelsController } from './channels.controller.js';
import { ChannelsService } from './channels.service.js';
import { FillNotifier } from './fill-notifier.js';
import { Heartbeat } from './heartbeat.js';
import { OutageNotifier } from './outage-notifier.js';
import { NotificationProcessor } from './notification-processor.js';

@Module({
  imports: [AccountsModule, AuditModule, TerminalModule, WatcherModule],
  controllers: [ChannelsController],
  providers: [Carriers, ChannelsService, FillNotifier, Heartbeat, OutageNotifier, NotificationProcessor],
})
export class NotificationsModule {}
