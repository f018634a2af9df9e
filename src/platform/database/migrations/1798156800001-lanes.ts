import { CreatesTables } from './creates-tables.js';

export class Lanes1798156800001 extends CreatesTables {
  readonly tables = {
    symbol_maps: `
      account_id varchar(32) NOT NULL,
      chart_name varchar(128) NOT NULL,
      broker_name varbinary(256) NOT NULL,
      pip_size double NULL,
      updated_at datetime(3) NOT NULL,
      PRIMARY KEY (account_id, chart_name)`,

    deliveries: `
      id varchar(32) NOT NULL PRIMARY KEY,
      alert_id varchar(32) NOT NULL,
      hook_id varchar(32) NOT NULL,
      account_id varchar(32) NOT NULL,
      job text NOT NULL,
      state varchar(16) NOT NULL,
      reason varchar(32) NULL,
      message varchar(1000) NULL,
      progress mediumtext NOT NULL,
      trace text NOT NULL,
      version int NOT NULL,
      phase varchar(8) NOT NULL,
      holds varchar(8) NOT NULL,
      tag varchar(16) NULL,
      ticker varchar(128) NULL,
      enter_by datetime(3) NOT NULL,
      created_at datetime(3) NOT NULL,
      due_at datetime(3) NULL,
      finished_at datetime(3) NULL,
      KEY deliveries_by_alert (alert_id),
      KEY deliveries_by_hook (hook_id, account_id, alert_id),
      KEY deliveries_by_reason (hook_id, reason, alert_id),
      KEY deliveries_due (due_at),
      KEY deliveries_in_line (account_id, due_at)`,

    lane_books: `
      account_id varchar(32) NOT NULL PRIMARY KEY,
      workspace_id varchar(32) NOT NULL,
      book mediumtext NOT NULL,
      version int NOT NULL,
      open_since datetime(3) NULL,
      look_at datetime(3) NULL,
      KEY lane_books_by_workspace (workspace_id),
      KEY lane_books_to_look_at (look_at)`,
  };
}
