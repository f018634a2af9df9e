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
      created_at datetime(3) NOT NULL,
      PRIMARY KEY (id),
      KEY copiers_by_workspace (workspace_id, id),
      KEY copiers_by_leader (leader_id)`,
    copier_followers: `
      copier_id varchar(32) NOT NULL,
      account_id varchar(32) NOT NULL,
      state varchar(16) NOT NULL,
      terms text NOT NULL,
      confirmed_at datetime(3) NULL,
      active_since datetime(3) NOT NULL,
      created_at datetime(3) NOT NULL,
      PRIMARY KEY (copier_id, account_id),
      KEY followers_by_account (account_id)`,
  };
}
