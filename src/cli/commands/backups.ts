import type { Command } from 'commander';
import type { RestoreFlags } from '../backups/restore.js';
import type { Operator } from '../runtime/operator.js';
import { JSON_OPTION, print, tell, type OutputOptions } from '../runtime/output.js';
import { asOperator } from './as-operator.js';

const SKIP = '--skip-unreachable';

export function addBackupCommands(program: Command): void {
  program
    .command('backup')
    .description('write a snapshot of the database to a file, while trading goes on')
    .argument('[file]', 'a new file, or a folder for one that is named after the time (default: this folder)')
    .option(...JSON_OPTION)
    .action(async (file: string | undefined, flags: OutputOptions) =>
      (await import('../backups/backup.js')).backup(file, flags),
    );

  program
    .command('restore')
    .description('stop every gateway, replace the database with a backup, and hold entries until `resume`')
    .argument('<file>', 'written by `fillgate backup`')
    .option(SKIP, 'go on without the journal of a host that does not answer; `resume` reads it later')
    .option('--yes', 'do not ask first')
    .option(...JSON_OPTION)
    .action(async (file: string, flags: RestoreFlags) => (await import('../backups/restore.js')).restore(file, flags));

  program
    .command('resume')
    .description('allow entries again after a restore')
    .option(SKIP, "also where the host's journal cannot be read, so that a key used since the backup may trade again")
    .option(...JSON_OPTION)
    .action(asOperator(resume));
}

async function resume({ services, principal }: Operator, flags: OutputOptions & { skipUnreachable?: boolean }) {
  const { RecoveryService } = await import('../../operations/recovery/recovery.service.js');
  const { resumed, stillHeld, unreachable, recoveredRequests, warnings } = await services
    .get(RecoveryService)
    .resume(principal, { skipUnreachable: flags.skipUnreachable === true });

  for (const warning of warnings) tell(warning);
  print(
    flags,
    { resumed, still_held: stillHeld, recovered_requests: recoveredRequests, warnings },
    resumed.length + stillHeld.length === 0 ? 'No account is held.' : `Resumed ${resumed.length} account(s).`,
  );
  if (stillHeld.length === 0) return;
  const hosts = unreachable.map(({ name }) => name).join(', ');
  tell(`${stillHeld.length} account(s) stay held, since these hosts do not answer: ${hosts}.`);
  tell(`Run this again when they do. If a host is gone for good, check its accounts in MT5 and add ${SKIP}.`);
  process.exitCode = 1;
}
