import { CreatesTables } from './creates-tables.js';

export class Instructions1798156800026 extends CreatesTables {
  readonly tables = {
    instructions: `
      id varchar(32) NOT NULL,
      workspace_id varchar(32) NOT NULL,
      maker text NOT NULL,
      trigger_id varchar(32) NULL,
      accounts text NOT NULL,
      words text NOT NULL,
      fingerprint varchar(64) NOT NULL,
      key_hash varchar(64) NULL,
      instruction text NOT NULL,
      note varchar(500) NULL,
      dry tinyint NOT NULL,
      stage varchar(24) NOT NULL,
      proposals mediumtext NOT NULL,
      approve_by datetime(3) NULL,
      created_at datetime(3) NOT NULL,
      ended_at datetime(3) NULL,
      INDEX instructions_awaiting (stage, workspace_id),
      PRIMARY KEY (id)`,
    instruction_keys: `
      account_id varchar(32) NOT NULL,
      key_hash varchar(64) NOT NULL,
      instruction_id varchar(32) NOT NULL,
      INDEX instruction_keys_by_instruction (instruction_id),
      PRIMARY KEY (account_id, key_hash)`,
    entry_notes: `
      id varchar(32) NOT NULL,
      account_id varchar(32) NOT NULL,
      order_ticket varchar(20) NOT NULL,
      source varchar(16) NOT NULL,
      note varchar(500) NULL,
      first_stop double NULL,
      INDEX entry_notes_by_order (account_id, order_ticket),
      PRIMARY KEY (id)`,
  };
}
