import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import { Recurring } from '../../platform/scheduler/recurring.js';

const MODELS = ['Client', 'ClientDocument', 'Interaction', 'Grant', 'AuthorizationCode', 'AccessToken', 'RefreshToken'];
const MAX_PRUNED = 10_000;

@Injectable()
export class OAuthPruning {
  constructor(private readonly db: Database) {}

  @Recurring({ name: 'Deleting expired OAuth records', everyMs: 600_000, oncePerCluster: true })
  async prune(): Promise<void> {
    await this.db.query(`DELETE FROM oauth_records WHERE model IN (?) AND expires_at < ? LIMIT ${MAX_PRUNED}`, [
      MODELS,
      Clock.now(),
    ]);
  }
}
