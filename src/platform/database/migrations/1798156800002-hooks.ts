import { CreatesTables } from './creates-tables.js';

export class Hooks1798156800002 extends CreatesTables {
  readonly tables = {
    hooks: `
      id varchar(32) NOT NULL PRIMARY KEY,
      workspace_id varchar(32) NOT NULL,
      name varchar(80) NOT NULL,
      status varchar(16) NOT NULL,
      revision int NOT NULL,
      max_age_s int NOT NULL,
      repeat_window_s int NOT NULL,
      quota int NOT NULL,
      tv_ips_only tinyint NOT NULL,
      notify tinyint NOT NULL,
      format varchar(16) NOT NULL,
      units text NOT NULL,
      targets mediumtext NOT NULL,
      secret_hash varchar(64) NULL,
      sealed_secret varchar(800) NULL,
      secret_makers text NOT NULL,
      created_at datetime(3) NOT NULL,
      updated_at datetime(3) NOT NULL,
      KEY hooks_by_workspace (workspace_id)`,

    alerts: `
      id varchar(32) NOT NULL PRIMARY KEY,
      hook_id varchar(32) NOT NULL,
      source varchar(8) NOT NULL,
      state varchar(16) NOT NULL,
      reason varchar(32) NULL,
      message varchar(1000) NULL,
      raw text NOT NULL,
      parsed text NULL,
      tag varchar(16) NULL,
      ticker varchar(128) NULL,
      claim varchar(64) NULL,
      digest varchar(64) NULL,
      original_id varchar(32) NULL,
      received_at datetime(3) NOT NULL,
      UNIQUE KEY alerts_once (hook_id, claim),
      KEY alerts_by_hook (hook_id, id),
      KEY alerts_by_state (hook_id, state, id),
      KEY alerts_by_reason (hook_id, reason, id),
      KEY alerts_by_ticker (hook_id, ticker, id)`,
  };
}
