import { CreatesTables } from './creates-tables.js';

export class DealCursors1798156800015 extends CreatesTables {
  readonly tables = {
    deal_cursors: `
      account_id varchar(32) NOT NULL,
      consumer varchar(32) NOT NULL,
      handled_at datetime(3) NOT NULL,
      PRIMARY KEY (account_id, consumer)`,
  };
}
