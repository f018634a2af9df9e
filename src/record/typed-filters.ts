import { Injectable } from '@nestjs/common';
import { foldName } from '../accounts/fold-name.js';
import { bareName, similarNames } from '../market/spelling.js';
import { Database } from '../platform/database/database.js';
import { fieldError, invalidField } from '../platform/errors.js';
import { Names } from '../platform/names/names.js';
import type { TradeFilter } from './record.dto.js';
import { idsOf, type RecordedAccount } from './recorded-accounts.js';
import { isStrategy, ownerOf, strategyName } from './strategy.js';

const MAX_KNOWN = 20_000;
const MAX_NAMED = 10;

const INDEXES = { symbol_key: 'trades_by_symbol', strategy: 'trades_by_strategy' };
type Column = keyof typeof INDEXES;

const listed = (names: readonly string[]) =>
  [...new Set(names)]
    .slice(0, MAX_NAMED)
    .map((name) => `"${name}"`)
    .join(', ');

/** Reads a symbol or a strategy as people type it. An empty answer to a misspelt one would pass for "no trades". */
@Injectable()
export class TypedFilters {
  constructor(
    private readonly db: Database,
    private readonly names: Names,
  ) {}

  /** The query with both as they are recorded. */
  async read<Query extends TradeFilter>(query: Query, recorded: readonly RecordedAccount[]): Promise<Query> {
    if (recorded.length === 0) return query;
    const symbol = query.symbol && (await this.symbol(query.symbol, recorded));
    return { ...query, symbol, strategy: query.strategy && (await this.strategy(query.strategy, recorded)) };
  }

  private async symbol(typed: string, recorded: readonly RecordedAccount[]): Promise<string> {
    const exact =
      'SELECT 1 FROM trades FORCE INDEX (trades_by_symbol) WHERE account_id IN (?) AND symbol_key = ? LIMIT 1';
    if ((await this.db.query(exact, [idsOf(recorded), typed])).length > 0) return typed;
    const traded = await this.known('symbol_key', recorded);
    const [same, ...alsoSame] = traded.filter((name) => bareName(name) === bareName(typed));
    if (same !== undefined && alsoSame.length === 0) return same;
    const similar = similarNames(typed, traded);
    if (similar.length === 0) return typed;
    throw fieldError('no_such_symbol', 'symbol', `has no trade under this name. These have: ${listed(similar)}`);
  }

  private async strategy(typed: string, recorded: readonly RecordedAccount[]): Promise<string> {
    if (isStrategy(typed)) return typed;
    const known = await this.known('strategy', recorded);
    const workspaces = recorded.map(({ account }) => account.workspaceId);
    const names = await this.names.of(workspaces, known.map(ownerOf));
    const nameOf = (strategy: string) => strategyName(strategy, names);
    const [match, ...others] = known.filter((strategy) => foldName(nameOf(strategy)) === foldName(typed));
    if (match === undefined) {
      const cure = known.length > 0 ? `. These have: ${listed(known.map(nameOf))}` : '';
      throw invalidField('strategy', `has no trade under this name${cure}`);
    }
    if (others.length > 0)
      throw invalidField('strategy', `is the name of several. Give one of ${listed([match, ...others])}`);
    return match;
  }

  /** Grouped by the first columns of an index, so that MySQL jumps from one value to the next. */
  private async known(column: Column, recorded: readonly RecordedAccount[]): Promise<string[]> {
    const rows = await this.db.query<{ name: string }>(
      `SELECT ${column} AS name FROM trades FORCE INDEX (${INDEXES[column]}) WHERE account_id IN (?)
       GROUP BY account_id, ${column} LIMIT ${MAX_KNOWN}`,
      [idsOf(recorded)],
    );
    return [...new Set(rows.map(({ name }) => name))];
  }
}
