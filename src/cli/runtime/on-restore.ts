import type { Core } from '../../gateway/core.js';
import { Database } from '../../platform/database/database.js';
import { SUPERSEDED } from '../../platform/database/restore-fence.js';
import type { Log } from '../../platform/log.js';
import type { Lifetime } from './lifetime.js';

/** It ends as a failure, so that whatever supervises it starts it again. The new process waits for the restore. */
export function endOnRestore({ services }: Core, lifetime: Lifetime, log: Log): void {
  const { superseded } = services.get(Database);
  const end = () => {
    log.error(SUPERSEDED);
    process.exitCode = 1;
    lifetime.end();
  };
  if (superseded.aborted) end();
  else superseded.addEventListener('abort', end);
}
