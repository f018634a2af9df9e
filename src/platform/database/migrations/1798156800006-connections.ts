import { CreatesTables } from './creates-tables.js';

export class Connections1798156800006 extends CreatesTables {
  readonly tables = {
    connections: `
      id varchar(32) NOT NULL PRIMARY KEY,
      user_id varchar(32) NOT NULL,
      app varchar(80) NOT NULL,
      redirect_host varchar(255) NOT NULL,
      created_at datetime(3) NOT NULL,
      last_used_at datetime(3) NULL,
      KEY connections_by_user (user_id)`,

    connection_grants: `
      connection_id varchar(32) NOT NULL,
      workspace_id varchar(32) NOT NULL,
      user_id varchar(32) NOT NULL,
      scopes text NOT NULL,
      accounts text NULL,
      budget text NULL,
      PRIMARY KEY (connection_id, workspace_id),
      KEY connection_grants_by_workspace (workspace_id, user_id)`,

    oauth_records: `
      id varchar(64) NOT NULL PRIMARY KEY,
      model varchar(32) NOT NULL,
      payload text NOT NULL,
      sealed_secret varchar(400) NULL,
      grant_id varchar(32) NULL,
      consumed_at datetime(3) NULL,
      expires_at datetime(3) NOT NULL,
      KEY oauth_records_by_grant (grant_id),
      KEY oauth_records_by_expiry (model, expires_at)`,

    operator_keys: `
      id varchar(32) NOT NULL PRIMARY KEY,
      user_id varchar(32) NOT NULL,
      name varchar(80) NOT NULL,
      hash varchar(64) NOT NULL,
      ending varchar(4) NOT NULL,
      scopes text NOT NULL,
      created_at datetime(3) NOT NULL,
      expires_at datetime(3) NULL,
      revoked_at datetime(3) NULL,
      last_used_at datetime(3) NULL,
      UNIQUE KEY operator_keys_by_hash (hash)`,
  };
}
