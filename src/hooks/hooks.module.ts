import { Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { DeliveryQueue } from './deliveries/delivery-queue.js';
import { BookStore } from './lanes/book-store.js';
import { LaneReader } from './lanes/lane-reader.js';
import { OwnedController } from './lanes/owned.controller.js';
import { OwnedService } from './lanes/owned.service.js';

@Module({
  imports: [AccountsModule, AuditModule, OrdersModule],
  controllers: [OwnedController],
  providers: [BookStore, DeliveryQueue, LaneReader, OwnedService],
})
export class HooksModule {}
