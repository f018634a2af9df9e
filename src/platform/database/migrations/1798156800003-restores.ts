import { CreatesTables } from './creates-tables.js';

/** Every release reads this table, and a restore makes it before any other, so it can never change. */
export class Restores1798156800003 extends CreatesTables {
  readonly tables = {
    restores: `
      number int NOT NULL AUTO_INCREMENT PRIMARY KEY,
      started_at datetime(3) NOT NULL,
      finished_at datetime(3) NULL`,
  };
}
