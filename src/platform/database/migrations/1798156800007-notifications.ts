import { CreatesTables } from './creates-tables.js';

export class Notifications1798156800007 extends CreatesTables {
  readonly tables = {
    channels: `
      id varchar(32) NOT NULL PRIMARY KEY,
      workspace_id varchar(32) NOT NULL,
      name varchar(80) NOT NULL,
      kind varchar(16) NOT NULL,
      shown_as varchar(255) NOT NULL,
      sealed_address varchar(4000) NOT NULL,
      topics text NOT NULL,
      due_at datetime(3) NOT NULL,
      failures int NOT NULL,
      last_error varchar(200) NULL,
      last_sent_at datetime(3) NULL,
      created_at datetime(3) NOT NULL,
      KEY channels_by_workspace (workspace_id)`,

    outbox: `
      channel_id varchar(32) NOT NULL,
      notice_id varchar(32) NOT NULL,
      message_id varchar(32) NULL,
      PRIMARY KEY (channel_id, notice_id)`,
  };
}
