import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AccountsModule } from '../accounts/accounts.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { TerminalModule } from '../terminal/terminal.module.js';
import { Feeds } from './feeds.js';
import { StreamServer } from './stream-server.js';
import { StreamController } from './stream.controller.js';

@Module({
  imports: [AccessModule, AccountsModule, OrdersModule, TerminalModule],
  controllers: [StreamController],
  providers: [Feeds, StreamServer],
})
export class StreamModule {}
