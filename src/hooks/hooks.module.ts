import { Module } from '@nestjs/common';
import { DeliveryQueue } from './deliveries/delivery-queue.js';

@Module({
  imports: [],
  controllers: [],
  providers: [DeliveryQueue],
})
export class HooksModule {}
