import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { AccessController } from './access.controller.js';
import { ApiKeysService } from './api-keys.service.js';
import { Door } from './door.js';
import { RateLimits } from './rate-limits.js';
import { Reception } from './reception.js';
import { WorkspacesService } from './workspaces.service.js';

@Module({
  imports: [AuditModule],
  controllers: [AccessController],
  providers: [ApiKeysService, Door, RateLimits, Reception, WorkspacesService],
  exports: [ApiKeysService, Door, Reception, WorkspacesService],
})
export class AccessModule {}
