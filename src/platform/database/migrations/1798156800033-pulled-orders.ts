import { CreatesTables } from './creates-tables.js';

export class PulledOrders1798156800033 extends CreatesTables {
  readonly tables = {
    pulled_orders: `
      account_id varchar(32) NOT NULL,
      ticket varchar(20) NOT NULL,
      state varchar(16) NOT NULL,
      version int NOT NULL,
      terms text NOT NULL,
      closed_by varchar(32) NOT NULL,
      epoch int NOT NULL,
      pulled_at datetime(3) NOT NULL,
      back_at datetime(3) NOT NULL,
      attempt int NOT NULL,
      setbacks int NOT NULL,
      retry_at datetime(3) NULL,
      new_ticket varchar(20) NULL,
      cancelled_by varchar(32) NULL,
      ended_at datetime(3) NULL,
      PRIMARY KEY (account_id, ticket),
      KEY pulled_orders_unended (ended_at, account_id)`,
  };
}
