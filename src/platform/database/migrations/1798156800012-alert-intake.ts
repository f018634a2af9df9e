import { CreatesTables } from './creates-tables.js';

export class AlertIntake1798156800012 extends CreatesTables {
  readonly tables = {
    log_allowances: `
      hook_id varchar(32) NOT NULL,
      stage varchar(8) NOT NULL,
      whole_at datetime(3) NOT NULL,
      reviewed_to varchar(32) NULL,
      dropped double NOT NULL,
      last_dropped_at datetime(3) NULL,
      PRIMARY KEY (hook_id, stage)`,
    intake_uptime: `
      id int NOT NULL PRIMARY KEY,
      up_at datetime(3) NOT NULL`,
  };
}
