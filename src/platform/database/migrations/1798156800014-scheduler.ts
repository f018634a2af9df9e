import { CreatesTables } from './creates-tables.js';

export class Scheduler1798156800014 extends CreatesTables {
  readonly tables = {
    lost_events: `
      id int NOT NULL PRIMARY KEY,
      total double NOT NULL`,
    task_runs: `
      name varchar(100) NOT NULL PRIMARY KEY,
      pause_ms int NOT NULL,
      process varchar(100) NOT NULL,
      ended_at datetime(3) NOT NULL,
      took_ms int NOT NULL,
      result varchar(8) NOT NULL,
      failed_at datetime(3) NULL,
      error varchar(100) NULL`,
  };
}
