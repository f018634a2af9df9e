import { CreatesTables } from './creates-tables.js';

export class Copiers1798156800035 extends CreatesTables {
  readonly tables = {
    copiers: `
      id varchar(32) NOT NULL,
      workspace_id varchar(32) NOT NULL,
      name varchar(100) NOT NULL,
      leader_id varchar(32) NOT NULL,
      state varchar(16) NOT NULL,
      rules text NOT NULL,
      makers text NOT NULL,
      suspension varchar(500) NULL,
      revision int NOT NULL,
      last_event_id varchar(32) NULL,
      created_at datetime(3) NOT NULL,
      PRIMARY KEY (id),
      KEY copiers_by_workspace (workspace_id, id),
      KEY copiers_by_leader (leader_id)`,
    copier_followers: `
      copier_id varchar(32) NOT NULL,
      account_id varchar(32) NOT NULL,
      state varchar(16) NOT NULL,
      terms text NOT NULL,
      confirmed text NOT NULL,
      copies_open tinyint NOT NULL,
      active_since datetime(3) NOT NULL,
      created_at datetime(3) NOT NULL,
      PRIMARY KEY (copier_id, account_id),
      KEY followers_by_account (account_id)`,
    copier_positions: `
      copier_id varchar(32) NOT NULL,
      id varchar(40) NOT NULL,
      position mediumtext NOT NULL,
      PRIMARY KEY (copier_id, id)`,
    copier_events: `
      id varchar(32) NOT NULL,
      copier_id varchar(32) NOT NULL,
      position_id varchar(40) NOT NULL,
      kind varchar(8) NOT NULL,
      facts text NOT NULL,
      made_at datetime(3) NOT NULL,
      PRIMARY KEY (id),
      KEY copier_events_by_copier (copier_id, id),
      KEY copier_events_by_position (copier_id, position_id, id)`,
    copier_reviews: `
      id varchar(32) NOT NULL,
      copier_id varchar(32) NOT NULL,
      orders mediumtext NOT NULL,
      left_alone mediumtext NOT NULL,
      expires_at datetime(3) NOT NULL,
      sent_at datetime(3) NULL,
      PRIMARY KEY (id)`,
  };
}
