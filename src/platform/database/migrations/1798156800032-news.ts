import { CreatesTables } from './creates-tables.js';

export class News1798156800032 extends CreatesTables {
  readonly tables = {
    news_calendars: `
      id varchar(32) NOT NULL,
      revision int NOT NULL,
      events mediumtext NOT NULL,
      complete text NOT NULL,
      feed text NULL,
      PRIMARY KEY (id)`,
  };
}
