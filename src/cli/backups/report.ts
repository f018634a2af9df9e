import type { ExaminedBackup } from '../../operations/backup/examine-backup.js';
import type { Recovered } from '../../operations/recovery/recovery.service.js';
import { facts, printable } from '../runtime/output.js';

const GONE_BACK =
  'Whatever was changed after the backup is undone. Removed members are back, old passwords work, and newer keys, URLs ' +
  "and broker passwords are gone. The replaced database's limits, budgets and pauses stand. What it showed as revoked " +
  'stays revoked, and a hook whose URL it showed as replaced or deleted is suspended. Set again whatever it did not know of.';

/** What a restore did, and what the operator has to look at before resuming. */
export function reportOf({ takenAt, lostSecrets }: ExaminedBackup, recovered: Recovered) {
  const { heldAccounts, recoveredRequests, unknownRequests, unreachable, cutOffAlerts } = recovered;
  const warnings = [
    GONE_BACK,
    ...(lostSecrets > 0 ? [`${lostSecrets} secret(s) are under another key: see \`fillgate doctor\`.`] : []),
    ...unreachable.map(({ name }) => `The journal of host ${name} was not read. \`fillgate resume\` tries again.`),
    ...cutOffAlerts.map((alert) => `Alert ${alert} was unfinished and is not repeated. See whether it had work left.`),
    ...recovered.warnings,
  ];
  const result = {
    taken_at: takenAt,
    held_accounts: heldAccounts,
    recovered_requests: recoveredRequests,
    unknown_requests: unknownRequests,
    unreachable_hosts: unreachable.map(({ name }) => name),
    warnings,
  };
  const figures = facts({
    'Restored as of': takenAt,
    'Requests recovered from journals': recoveredRequests,
    'Requests unknown': unknownRequests,
    'Accounts held': heldAccounts,
  });
  const text = [
    figures,
    warnings.map((warning) => `- ${printable(warning)}`).join('\n'),
    'Start the gateways: exits and the kill switch work at once. When all is in order, `fillgate resume` allows entries.',
  ];
  return { result, text: text.join('\n\n') };
}
