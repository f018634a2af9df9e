import { Injectable } from '@nestjs/common';
import { Not } from 'typeorm';
import { lockAccount } from '../../accounts/account-lock.js';
import type { Account } from '../../accounts/account.entity.js';
import { AuditService } from '../../audit/audit.service.js';
import { Clock } from '../../clock/clock.js';
import { MarketService } from '../../market/market.service.js';
import { Database } from '../../platform/database/database.js';
import { ApiError, invalid } from '../../platform/errors.js';
import type { Actor } from '../../platform/principal.js';
import { TerminalFailure } from '../../protocol/failure.js';
import { SymbolMap } from './symbol-map.entity.js';
import { symbolMapView, type NewSymbolMap } from './symbol-maps.dto.js';

const MAX_MAPS = 1000;

@Injectable()
export class SymbolMapsService {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly context: MarketService,
  ) {}

  async list({ id }: Account) {
    const maps = await this.db.repository(SymbolMap).find({ where: { accountId: id }, order: { chartName: 'ASC' } });
    return maps.map(symbolMapView);
  }

  async set(actor: Actor, account: Account, { from, to, pipSize }: NewSymbolMap) {
    const warnings = await this.checkSymbol(account, to);
    const { id: accountId, workspaceId: workspace } = account;
    const map = { accountId, chartName: from, brokerName: to, pipSize: pipSize ?? null, updatedAt: Clock.now() };
    const change = { action: 'symbol_map.set', workspace, subject: accountId, details: { from, to, pipSize } };
    await this.audit.commit(actor, change, async (manager) => {
      await lockAccount(manager, accountId);
      if ((await manager.countBy(SymbolMap, { accountId, chartName: Not(from) })) >= MAX_MAPS) {
        throw invalid(`An account has at most ${MAX_MAPS} symbol maps. Remove one first.`);
      }
      await manager.upsert(SymbolMap, { ...map }, ['accountId', 'chartName']);
    });
    return { ...symbolMapView(map), warnings };
  }

  delete(actor: Actor, { id: accountId, workspaceId: workspace }: Account, from: string) {
    const change = { action: 'symbol_map.delete', workspace, subject: accountId, details: { from } };
    return this.audit.commit(actor, change, async (manager) => {
      const map = await manager.findOneBy(SymbolMap, { accountId, chartName: from });
      if (!map)
        throw new ApiError('no_such_symbol_map', 'The account has no map from this name: see list_symbol_maps.');
      await manager.delete(SymbolMap, { accountId, chartName: from });
      return symbolMapView(map);
    });
  }

  /** Refuses a name that the broker lacks. A terminal that is away is no reason to refuse a setting. */
  private async checkSymbol(account: Account, symbol: string): Promise<string[]> {
    try {
      await this.context.specification(account, symbol);
      return [];
    } catch (error) {
      if (!(error instanceof ApiError || error instanceof TerminalFailure) || error.code === 'no_such_symbol')
        throw error;
      return ['The terminal did not answer, so it is not known whether the broker has this symbol.'];
    }
  }
}
