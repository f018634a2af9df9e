import { errorCode } from '../../platform/log.js';

const DATABASE_ADVICE = 'Check DATABASE_URL, and that the server is running.';

const ADVICE: Record<string, string> = {
  EADDRINUSE: 'Something else is listening there. Stop it, or choose another PORT (HOST_PORT for a host).',
  ER_ACCESS_DENIED_ERROR: DATABASE_ADVICE,
  ER_BAD_DB_ERROR: 'Create the database first; Fillgate makes the tables in it.',
};

/** An error as a line for the person who ran the command. */
export function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const code = errorCode(error);
  const fromMySql = 'fatal' in error;
  const advice = ADVICE[code ?? ''] ?? (fromMySql ? DATABASE_ADVICE : undefined);
  return [fromMySql && 'Cannot use MySQL:', error.message || code, advice && `\n${advice}`].filter(Boolean).join(' ');
}
