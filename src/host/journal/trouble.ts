/** How a file that cannot be written shows in an account's state and in the host's checks. */
import type { Cause, TerminalState } from '../../protocol/account.js';
import { failed } from '../../protocol/checks.js';
import type { Check } from '../../protocol/methods.js';
import { DISK_ADVICE, diskCause } from './disk.js';
import type { WriteFailure } from './log-file.js';

export interface DiskTrouble {
  causes: Cause[];
  problem: string;
  fix: string;
}

export function describeFailure({ error, reserved }: WriteFailure): DiskTrouble {
  const cause = diskCause(error);
  const { problem, fix } = DISK_ADVICE[cause];
  return reserved
    ? { causes: [cause], problem: `${problem} Entries are refused, and exits go out on its journal's reserve.`, fix }
    : {
        causes: [cause, 'journal_unwritable'],
        problem: `${problem} Its journal cannot be written, so nothing is sent, not even an exit: close positions in MT5 itself.`,
        fix,
      };
}

/** The status stays as it is, since gateways hand nothing to a terminal that is not `connected`. */
export function withTrouble(state: TerminalState, trouble: DiskTrouble | undefined): TerminalState {
  if (!trouble || state.status === 'stopped') return state;
  return {
    ...state,
    causes: [...new Set([...trouble.causes, ...(state.causes ?? [])])],
    detail: [trouble.problem, trouble.fix, state.detail].filter(Boolean).join(' '),
  };
}

export function journalFindings(trouble: DiskTrouble | undefined): Check[] {
  return trouble ? [failed('Journal', trouble.problem, trouble.fix)] : [];
}
