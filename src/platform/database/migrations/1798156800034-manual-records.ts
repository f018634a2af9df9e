import { CreatesTables } from './creates-tables.js';

export class ManualRecords1798156800034 extends CreatesTables {
  readonly tables = {
    manual_records: `
      account_id varchar(32) NOT NULL,
      turn double NOT NULL,
      watched mediumtext NOT NULL,
      PRIMARY KEY (account_id)`,
  };
}
