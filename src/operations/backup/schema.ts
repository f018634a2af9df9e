import { MIGRATIONS } from '../../platform/database/data-source.js';

/** Every table that a migration makes, but for the record of restores. Others in the same database are left alone. */
export const BACKED_UP_TABLES = MIGRATIONS.flatMap((Migration) => Object.keys(new Migration().tables)).filter(
  (table) => table !== 'restores',
);

/** `subject` is what has run them, for the refusal. */
export function migrationsNamed(names: readonly string[], subject: string): typeof MIGRATIONS {
  const unknown = names.find((name) => !MIGRATIONS.some((Migration) => Migration.name === name));
  if (unknown)
    throw new Error(`${subject} is from a newer Fillgate, which has the migration ${unknown}. Upgrade first.`);
  return MIGRATIONS.filter((Migration) => names.includes(Migration.name));
}
