import { CreatesTables } from './creates-tables.js';

export class Equity1798156800005 extends CreatesTables {
  readonly tables = {
    equity_samples: `
      account_id varchar(32) NOT NULL,
      step_s int NOT NULL,
      begins_at datetime NOT NULL,
      balance double NOT NULL,
      equity double NOT NULL,
      PRIMARY KEY (account_id, step_s, begins_at),
      KEY equity_samples_by_age (step_s, begins_at)`,
  };
}
