import { DataSource, DefaultNamingStrategy, type DataSourceOptions } from 'typeorm';
import { snakeCase } from 'typeorm/util/StringUtils.js';
import { loginOptions } from './login.js';
import { InitialSchema1798156800000 } from './migrations/1798156800000-initial-schema.js';
import { Lanes1798156800001 } from './migrations/1798156800001-lanes.js';
import { Hooks1798156800002 } from './migrations/1798156800002-hooks.js';
import { ReleaseFence1798156800003 } from './migrations/1798156800003-release-fence.js';
import { People1798156800004 } from './migrations/1798156800004-people.js';
import { Equity1798156800005 } from './migrations/1798156800005-equity.js';
import { Connections1798156800006 } from './migrations/1798156800006-connections.js';
import { Notifications1798156800007 } from './migrations/1798156800007-notifications.js';
import { Feeds1798156800008 } from './migrations/1798156800008-feeds.js';
import { Competitions1798156800009 } from './migrations/1798156800009-competitions.js';
import { Repairs1798156800010 } from './migrations/1798156800010-repairs.js';
import { Credentials1798156800011 } from './migrations/1798156800011-credentials.js';
import { AlertIntake1798156800012 } from './migrations/1798156800012-alert-intake.js';
import { Execution1798156800013 } from './migrations/1798156800013-execution.js';
import { Scheduler1798156800014 } from './migrations/1798156800014-scheduler.js';
import { DealCursors1798156800015 } from './migrations/1798156800015-deal-cursors.js';
import { FormerNames1798156800016 } from './migrations/1798156800016-former-names.js';
import { NoticeFacts1798156800017 } from './migrations/1798156800017-notice-facts.js';
import { AccountNames1798156800018 } from './migrations/1798156800018-account-names.js';
import { SignIns1798156800019 } from './migrations/1798156800019-sign-ins.js';
import { AlertOutcomes1798156800021 } from './migrations/1798156800021-alert-outcomes.js';
import { Checklists1798156800022 } from './migrations/1798156800022-checklists.js';
import { AuditFilters1798156800023 } from './migrations/1798156800023-audit-filters.js';
import { Instructions1798156800026 } from './migrations/1798156800026-instructions.js';
import { MoneyBudgets1798156800027 } from './migrations/1798156800027-money-budgets.js';
import { Triggers1798156800028 } from './migrations/1798156800028-triggers.js';
import { Toolsets1798156800029 } from './migrations/1798156800029-toolsets.js';
import { News1798156800032 } from './migrations/1798156800032-news.js';
import { PulledOrders1798156800033 } from './migrations/1798156800033-pulled-orders.js';
import { ManualRecords1798156800034 } from './migrations/1798156800034-manual-records.js';
import { Copiers1798156800035 } from './migrations/1798156800035-copiers.js';
import { TradeRecord1798156800036 } from './migrations/1798156800036-trade-record.js';
import { DailySummaries1798156800037 } from './migrations/1798156800037-daily-summaries.js';
import { Backups1798156800038 } from './migrations/1798156800038-backups.js';
import { GroupedWrites1798156800039 } from './migrations/1798156800039-grouped-writes.js';

export type Entities = NonNullable<DataSourceOptions['entities']>;

export const MIGRATIONS = [
  InitialSchema1798156800000,
  Lanes1798156800001,
  Hooks1798156800002,
  ReleaseFence1798156800003,
  People1798156800004,
  Equity1798156800005,
  Connections1798156800006,
  Notifications1798156800007,
  Feeds1798156800008,
  Competitions1798156800009,
  Repairs1798156800010,
  Credentials1798156800011,
  AlertIntake1798156800012,
  Execution1798156800013,
  Scheduler1798156800014,
  DealCursors1798156800015,
  FormerNames1798156800016,
  NoticeFacts1798156800017,
  AccountNames1798156800018,
  SignIns1798156800019,
  AlertOutcomes1798156800021,
  Checklists1798156800022,
  AuditFilters1798156800023,
  Instructions1798156800026,
  MoneyBudgets1798156800027,
  Triggers1798156800028,
  Toolsets1798156800029,
  News1798156800032,
  PulledOrders1798156800033,
  ManualRecords1798156800034,
  Copiers1798156800035,
  TradeRecord1798156800036,
  DailySummaries1798156800037,
  Backups1798156800038,
  GroupedWrites1798156800039,
];

const POOL_SIZE = 20;
const MAX_QUERIES_WAITING = 5000;
const CONNECT_TIMEOUT_MS = 3000;

class SnakeCaseColumns extends DefaultNamingStrategy {
  override columnName(property: string, given?: string): string {
    return given ?? snakeCase(property);
  }
}

/** `type` matters only for comparing schemas: as 'mysql', TypeORM misreads the defaults of MariaDB's nullable columns. */
export function createDataSource(url: string, entities: Entities, type: 'mysql' | 'mariadb' = 'mysql'): DataSource {
  return new DataSource({
    type,
    entities,
    migrations: MIGRATIONS,
    synchronize: false,
    namingStrategy: new SnakeCaseColumns(),
    timezone: 'Z',
    connectTimeout: CONNECT_TIMEOUT_MS,
    poolSize: POOL_SIZE,
    trace: false,
    // mysql2 reads the URL, because TypeORM would drop its `socketPath` and `ssl` parameters.
    database: decodeURIComponent(new URL(url).pathname.slice(1)),
    extra: { ...loginOptions(url), queueLimit: MAX_QUERIES_WAITING },
  });
}
