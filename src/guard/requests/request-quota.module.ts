import { Module } from '@nestjs/common';
import { AccountsModule } from '../../accounts/accounts.module.js';
import { SentCounts } from '../../orders/requests/sent-counts.js';
import { RequestQuota } from './request-quota.js';

@Module({ imports: [AccountsModule], providers: [RequestQuota, SentCounts], exports: [RequestQuota] })
export class RequestQuotaModule {}
