import { CreatesTables } from './creates-tables.js';

const TABLES: Record<string, string> = {
  users: `
    id varchar(32) NOT NULL PRIMARY KEY,
    email varchar(254) NOT NULL,
    created_at datetime(3) NOT NULL,
    UNIQUE KEY users_by_email (email)`,

  workspaces: `
    id varchar(32) NOT NULL PRIMARY KEY,
    name varchar(80) NOT NULL,
    created_at datetime(3) NOT NULL`,

  memberships: `
    workspace_id varchar(32) NOT NULL,
    user_id varchar(32) NOT NULL,
    role varchar(16) NOT NULL,
    created_at datetime(3) NOT NULL,
    PRIMARY KEY (workspace_id, user_id)`,

  api_keys: `
    id varchar(32) NOT NULL PRIMARY KEY,
    workspace_id varchar(32) NOT NULL,
    user_id varchar(32) NOT NULL,
    name varchar(80) NOT NULL,
    hash varchar(64) NOT NULL,
    ending varchar(4) NOT NULL,
    scopes text NOT NULL,
    created_at datetime(3) NOT NULL,
    expires_at datetime(3) NULL,
    revoked_at datetime(3) NULL,
    last_used_at datetime(3) NULL,
    UNIQUE KEY api_keys_by_hash (hash),
    KEY api_keys_by_workspace (workspace_id)`,

  audit_entries: `
    id varchar(32) NOT NULL PRIMARY KEY,
    workspace_id varchar(32) NULL,
    actor_kind varchar(16) NOT NULL,
    actor_id varchar(64) NOT NULL,
    action varchar(64) NOT NULL,
    subject varchar(32) NULL,
    details text NOT NULL,
    created_at datetime(3) NOT NULL,
    KEY audit_entries_by_workspace (workspace_id, id)`,

  notices: `
    id varchar(32) NOT NULL PRIMARY KEY,
    workspace_id varchar(32) NOT NULL,
    account_id varchar(32) NULL,
    kind varchar(40) NOT NULL,
    subject varchar(100) NOT NULL,
    message varchar(1000) NOT NULL,
    created_at datetime(3) NOT NULL,
    KEY notices_by_workspace (workspace_id, id),
    UNIQUE KEY notices_once (kind, subject)`,

  hosts: `
    id varchar(32) NOT NULL PRIMARY KEY,
    name varchar(80) NOT NULL,
    location varchar(80) NULL,
    url varchar(300) NOT NULL,
    sealed_secret varchar(400) NOT NULL,
    fingerprint varchar(64) NULL,
    capacity int NULL,
    draining_since datetime(3) NULL,
    created_at datetime(3) NOT NULL,
    UNIQUE KEY hosts_by_name (name)`,

  accounts: `
    id varchar(32) NOT NULL PRIMARY KEY,
    workspace_id varchar(32) NOT NULL,
    host_id varchar(32) NOT NULL,
    name varchar(80) NOT NULL,
    driver varchar(16) NOT NULL,
    login varchar(20) NOT NULL,
    server varchar(128) NOT NULL,
    settings text NOT NULL,
    sealed_password varchar(800) NULL,
    broker_identity varchar(64) NULL,
    login_refused varchar(16) NULL,
    desired varchar(16) NOT NULL,
    generation int NOT NULL,
    lease_until datetime(3) NULL,
    kill_epoch int NOT NULL,
    kill_since datetime(3) NULL,
    kill_deviation int NULL,
    held_since datetime(3) NULL,
    has_recovered_keys tinyint NOT NULL,
    created_at datetime(3) NOT NULL,
    UNIQUE KEY accounts_once (broker_identity),
    KEY accounts_by_workspace (workspace_id),
    KEY accounts_by_host (host_id),
    KEY accounts_killed (kill_since)`,

  pending_releases: `
    host_id varchar(32) NOT NULL,
    account_id varchar(32) NOT NULL,
    generation int NOT NULL,
    PRIMARY KEY (host_id, account_id)`,

  trade_requests: `
    id varchar(32) NOT NULL PRIMARY KEY,
    account_id varchar(32) NOT NULL,
    workspace_id varchar(32) NOT NULL,
    host_id varchar(32) NOT NULL,
    idempotency_key varbinary(128) NULL,
    fingerprint varchar(64) NOT NULL,
    source varchar(16) NOT NULL,
    actor_kind varchar(16) NOT NULL,
    actor_id varchar(64) NOT NULL,
    intent text NOT NULL,
    symbol varbinary(256) NOT NULL,
    exposure varchar(8) NOT NULL,
    epoch int NOT NULL,
    stage varchar(16) NOT NULL,
    claim varchar(20) NULL,
    journal varchar(64) NULL,
    boot varchar(64) NULL,
    sent text NULL,
    position_before text NULL,
    order_ticket varchar(20) NULL,
    result text NULL,
    settlement varchar(16) NULL,
    candidates text NULL,
    created_at datetime(3) NOT NULL,
    expires_at datetime(3) NOT NULL,
    handed_at datetime(3) NULL,
    settled_at datetime(3) NULL,
    follow_at datetime(3) NULL,
    absent_since datetime(3) NULL,
    UNIQUE KEY trade_requests_by_key (account_id, idempotency_key),
    UNIQUE KEY trade_requests_one_close (account_id, claim),
    KEY trade_requests_by_stage (stage, account_id),
    KEY trade_requests_by_account (account_id, id),
    KEY trade_requests_by_symbol (account_id, symbol, id),
    KEY trade_requests_by_workspace (workspace_id, id),
    KEY trade_requests_to_follow (follow_at)`,

  close_batches: `
    id varchar(32) NOT NULL PRIMARY KEY,
    account_id varchar(32) NOT NULL,
    idempotency_key varbinary(128) NULL,
    fingerprint varchar(64) NOT NULL,
    targets mediumtext NOT NULL,
    created_at datetime(3) NOT NULL,
    finished_at datetime(3) NULL,
    UNIQUE KEY close_batches_by_key (account_id, idempotency_key)`,

  watcher_leases: `
    account_id varchar(32) NOT NULL PRIMARY KEY,
    holder varchar(36) NOT NULL,
    expires_at datetime(3) NOT NULL`,
};

export class InitialSchema1798156800000 extends CreatesTables {
  readonly tables = TABLES;
}
