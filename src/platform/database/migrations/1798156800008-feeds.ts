import { CreatesTables } from './creates-tables.js';

export class Feeds1798156800008 extends CreatesTables {
  readonly tables = {
    feeds: `
      id varchar(32) NOT NULL PRIMARY KEY,
      source_id varchar(32) NOT NULL,
      symbols text NOT NULL,
      ends_at datetime(3) NULL,
      last_quotes text NULL`,
  };
}
