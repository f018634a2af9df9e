import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { FeedModule } from '../feed/feed.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { TerminalModule } from '../terminal/terminal.module.js';
import { AccountStreams } from './account-streams.js';
import { StreamServer } from './stream-server.js';
import { StreamController } from './stream.controller.js';

@Module({
  imports: [AccessModule, AccountsModule, FeedModule, OrdersModule, TerminalModule],
  controllers: [StreamController],
  providers: [AccountStreams, StreamServer],
})
export class StreamModule {}
