import { Module } from '@nestjs/common';

@Module({
  imports: [],
  controllers: [],
  providers: [],
  exports: [],
})
export class CopierModule {}

@Module({
  imports: [CopierModule],
  providers: [],
})
export class CopierWorkerModule {}
