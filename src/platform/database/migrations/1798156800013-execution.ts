import type { QueryRunner } from 'typeorm';
import { CreatesTables } from './creates-tables.js';

const PAGE_SIZE = 200;

interface ReleasedLane {
  hook?: string;
  symbol: string;
  pipSize: number;
  holdings: {
    key: string;
    side: string;
    madeAtMs: number;
    management?: object;
    closedBy?: string[];
    protectedBy?: string;
  }[];
}

/**
 * Gives deliveries and lanes an owner in place of a hook, and moves managed stops from the lanes to `exit_plans`.
 * MySQL cannot roll a schema change back, so every part of it is safe to run again after a run that was cut short.
 */
export class Execution1798156800013 extends CreatesTables {
  readonly tables = {
    exit_plans: `
      account_id varchar(32) NOT NULL,
      target varchar(128) NOT NULL,
      attached_to varchar(8) NOT NULL,
      owner text NOT NULL,
      symbol varbinary(256) NOT NULL,
      side varchar(4) NOT NULL,
      pip_size double NOT NULL,
      rules text NOT NULL,
      created_at datetime(3) NOT NULL,
      PRIMARY KEY (account_id, target)`,
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    if (await runner.hasColumn('deliveries', 'hook_id')) {
      await runner.query(
        `ALTER TABLE deliveries CHANGE hook_id owner_id varchar(32) NOT NULL, CHANGE alert_id instruction_id varchar(32) NOT NULL,
         RENAME INDEX deliveries_by_hook TO deliveries_by_owner, RENAME INDEX deliveries_by_alert TO deliveries_by_instruction`,
      );
    }
    if (await runner.hasColumn('lane_books', 'book')) {
      await runner.query('ALTER TABLE lane_books CHANGE book ownership mediumtext NOT NULL');
    }

    // The job of a finished delivery is never read again, unless a lane names the delivery for being revived.
    const unfinished = (await runner.query('SELECT id FROM deliveries WHERE due_at IS NOT NULL')) as { id: string }[];
    for (const { id } of unfinished) await convertDelivery(runner, id);
    for (let after: string | undefined = ''; after !== undefined;) {
      const page = (await runner.query(
        `SELECT account_id AS account, ownership FROM lane_books WHERE account_id > ? ORDER BY account_id LIMIT ${PAGE_SIZE}`,
        [after],
      )) as { account: string; ownership: string }[];
      for (const { account, ownership } of page) await convertLanes(runner, account, ownership);
      after = page[PAGE_SIZE - 1]?.account;
    }
  }

  override down(): Promise<void> {
    return Promise.reject(new Error('Exit plans cannot be moved back into lanes. Restore a backup instead.'));
  }
}

/** The lanes are rewritten last, since until then they hold the only copy of the managed stops. */
async function convertLanes(runner: QueryRunner, account: string, json: string): Promise<void> {
  for (const { hook, symbol, pipSize, holdings } of (JSON.parse(json) as { lanes: ReleasedLane[] }).lanes) {
    const isManaged = holdings.some(({ management = {} }) => Object.values(management).some(Boolean));
    for (const { key, side, madeAtMs, management = {}, closedBy = [], protectedBy = [] } of holdings) {
      for (const delivery of closedBy.concat(protectedBy)) await convertDelivery(runner, delivery);
      if (!isManaged || Object.keys(management).length === 0) continue;
      const [owner, rules] = [JSON.stringify(ownerOf(hook)), JSON.stringify(management)];
      await runner.query(
        'REPLACE INTO exit_plans (account_id, target, attached_to, owner, symbol, side, pip_size, rules, created_at) VALUES (?)',
        [[account, key, 'entry', owner, symbol, side, pipSize, rules, new Date(madeAtMs)]],
      );
    }
  }
  await runner.query('UPDATE lane_books SET ownership = ?, version = version + 1 WHERE account_id = ?', [
    convert(json),
    account,
  ]);
}

async function convertDelivery(runner: QueryRunner, id: string): Promise<void> {
  const [found] = (await runner.query('SELECT job, progress FROM deliveries WHERE id = ?', [id])) as {
    job: string;
    progress: string;
  }[];
  if (!found) return;
  await runner.query('UPDATE deliveries SET job = ?, progress = ?, version = version + 1 WHERE id = ?', [
    convert(found.job),
    convert(found.progress),
    id,
  ]);
}

function ownerOf(hook: unknown): object {
  return { kind: 'hook', id: hook, source: 'hook' };
}

/** Jobs, lanes, holdings and firings are nested in many places, so each is known by its fields. */
function convert(json: string): string {
  return JSON.stringify(
    JSON.parse(json, (_key, value: unknown) => {
      if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
      const { hook, alert, blemish, management, ...rest } = value as Record<string, unknown>;
      if (alert !== undefined) return { id: alert, ...rest };
      if (blemish !== undefined) return { ...rest, problem: blemish };
      if (hook === undefined) return rest;
      const { message, ...job } = rest;
      if (message !== undefined) return { owner: ownerOf(hook), instruction: message, ...job };
      return 'symbol' in rest ? { owner: ownerOf(hook), ...rest } : { ownerId: hook, ...rest };
    }),
  );
}
