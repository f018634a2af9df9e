import type { QueryRunner } from 'typeorm';
import { CreatesTables } from './creates-tables.js';

export class TradeRecord1798156800036 extends CreatesTables {
  readonly tables = {
    account_records: `
      account_id varchar(32) NOT NULL,
      revision int NOT NULL,
      currency varchar(16) NOT NULL,
      currency_digits int NOT NULL,
      money varchar(8) NOT NULL,
      clock text NULL,
      latest_s double NOT NULL,
      complete tinyint NOT NULL,
      time_assumed tinyint NOT NULL,
      booked double NOT NULL,
      unexplained text NULL,
      unclaimed text NOT NULL,
      PRIMARY KEY (account_id)`,
    trades: `
      id varchar(32) NOT NULL,
      account_id varchar(32) NOT NULL,
      place varchar(32) NOT NULL,
      position_id varchar(20) NOT NULL,
      reversed_by bigint UNSIGNED NULL,
      symbol_key varchar(64) NOT NULL,
      source varchar(16) NOT NULL,
      strategy varchar(64) NOT NULL,
      opened_at datetime(3) NOT NULL,
      closed_at datetime(3) NULL,
      figures text NOT NULL,
      seen_stop double NULL,
      lot_value double NULL,
      PRIMARY KEY (id),
      KEY trades_in_order (account_id, place),
      KEY trades_by_symbol (account_id, symbol_key, place),
      KEY trades_by_source (account_id, source, place),
      KEY trades_by_strategy (account_id, strategy, place),
      KEY trades_by_source_symbol (account_id, source, symbol_key, place),
      KEY trades_by_strategy_symbol (account_id, strategy, symbol_key, place),
      KEY trades_by_position (account_id, position_id, reversed_by)`,
    fills: `
      account_id varchar(32) NOT NULL,
      ticket bigint UNSIGNED NOT NULL,
      effect varchar(8) NOT NULL,
      trade_id varchar(32) NULL,
      ends tinyint NOT NULL,
      at datetime(3) NOT NULL,
      time_assumed tinyint NOT NULL,
      lots double NOT NULL,
      profit double NOT NULL,
      commission double NOT NULL,
      swap double NOT NULL,
      fee double NOT NULL,
      deal text NOT NULL,
      facts text NOT NULL,
      quality text NULL,
      PRIMARY KEY (account_id, ticket, effect),
      KEY fills_by_trade (trade_id),
      KEY fills_by_time (account_id, at)`,
    result_days: `
      account_id varchar(32) NOT NULL,
      day int NOT NULL,
      from_s int UNSIGNED NOT NULL,
      fill_count int NOT NULL,
      headings mediumtext NOT NULL,
      numbers mediumblob NOT NULL,
      PRIMARY KEY (account_id, day, from_s)`,
    order_origins: `
      account_id varchar(32) NOT NULL,
      ticket varchar(20) NOT NULL,
      origin text NOT NULL,
      kept_at datetime(3) NOT NULL,
      PRIMARY KEY (account_id, ticket)`,
    trade_notes: `
      id varchar(32) NOT NULL,
      account_id varchar(32) NOT NULL,
      trade_id varchar(32) NOT NULL,
      author_id varchar(64) NOT NULL,
      text varchar(500) NOT NULL,
      PRIMARY KEY (id),
      KEY trade_notes_by_trade (account_id, trade_id)`,
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    await runner.query('DROP TABLE IF EXISTS entry_notes');
    if (!(await runner.hasColumn('hooks', 'max_move'))) await runner.query('ALTER TABLE hooks ADD max_move text NULL');
    const indexed = await runner.query(
      "SHOW INDEX FROM trade_requests WHERE Key_name = 'trade_requests_by_order'",
      [],
      true,
    );
    if (indexed.records.length > 0) return;
    await runner.query('ALTER TABLE trade_requests ADD KEY trade_requests_by_order (account_id, order_ticket)');
  }

  override async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE trade_requests DROP KEY trade_requests_by_order');
    await runner.query('ALTER TABLE hooks DROP max_move');
    await super.down(runner);
  }
}
