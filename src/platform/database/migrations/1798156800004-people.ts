import { CreatesTables } from './creates-tables.js';

export class People1798156800004 extends CreatesTables {
  readonly tables = {
    sessions: `
      id varchar(32) NOT NULL PRIMARY KEY,
      user_id varchar(32) NOT NULL,
      hash varchar(64) NOT NULL,
      expires_at datetime(3) NOT NULL,
      UNIQUE KEY sessions_by_hash (hash),
      KEY sessions_by_user (user_id)`,

    one_time_links: `
      id varchar(32) NOT NULL PRIMARY KEY,
      hash varchar(64) NOT NULL,
      email varchar(254) NOT NULL,
      workspace_id varchar(32) NULL,
      role varchar(16) NULL,
      inviter_id varchar(32) NULL,
      expires_at datetime(3) NOT NULL,
      UNIQUE KEY one_time_links_by_hash (hash),
      KEY one_time_links_by_workspace (workspace_id)`,
  };
}
