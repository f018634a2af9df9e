import { CreatesTables } from './creates-tables.js';

export class Competitions1798156800009 extends CreatesTables {
  readonly tables = {
    competitions: `
      id varchar(32) NOT NULL PRIMARY KEY,
      slug varchar(60) NOT NULL,
      title varchar(80) NOT NULL,
      description varchar(1000) NOT NULL,
      organiser varchar(64) NOT NULL,
      stage varchar(16) NOT NULL,
      flag varchar(200) NULL,
      starts_at datetime(3) NOT NULL,
      ends_at datetime(3) NOT NULL,
      symbols text NOT NULL,
      limits text NOT NULL,
      ranking varchar(24) NOT NULL,
      max_entrants int NOT NULL,
      vetted tinyint NOT NULL,
      bankroll double NULL,
      prices text NOT NULL,
      created_at datetime(3) NOT NULL,
      UNIQUE KEY competitions_by_slug (slug),
      KEY competitions_by_organiser (organiser),
      KEY competitions_by_stage (stage)`,

    competition_entries: `
      id varchar(32) NOT NULL PRIMARY KEY,
      competition_id varchar(32) NOT NULL,
      entrant varchar(64) NOT NULL,
      name varchar(40) NOT NULL,
      status varchar(16) NOT NULL,
      account_id varchar(32) NULL,
      equity double NOT NULL,
      peak double NOT NULL,
      drawdown double NOT NULL,
      curve text NOT NULL,
      final tinyint NOT NULL,
      created_at datetime(3) NOT NULL,
      UNIQUE KEY competition_entries_once (competition_id, entrant),
      KEY competition_entries_by_entrant (entrant)`,

    wallet_secrets: `
      hash varchar(64) NOT NULL PRIMARY KEY,
      kind varchar(24) NOT NULL,
      address varchar(42) NOT NULL,
      network varchar(24) NOT NULL,
      expires_at datetime(3) NOT NULL,
      KEY wallet_secrets_by_address (address),
      KEY wallet_secrets_by_expiry (expires_at)`,
  };
}
