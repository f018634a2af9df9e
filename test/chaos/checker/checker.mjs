/** Judges the promises of docs/developer/guarantees.md. Pure: see record.mjs for all that it reads. */
import { isolated, oneDoor, wayOutOpen } from './answers.mjs';
import { exitsGoOut, flatIsTrue, switchCloses } from './closing.mjs';
import { plansAct, rungClosesOnce, saysSo, takesUpAgain } from './guarding.mjs';
import {
  actsAsTold,
  actsOnce,
  closesOnTime,
  opensInTime,
  opensNothingUnderSwitch,
  reachesOutcome,
  storedOnce,
} from './intentions.mjs';
import { limitsHold } from './limits.mjs';
import { neverAGuess, neverLost, neverTwice } from './outcomes.mjs';
import { indexBy } from './record.mjs';
import { asRestored } from './restores.mjs';
import { killSwitchHolds, neverLate } from './timing.mjs';

const PROMISES = {
  P1: ['never twice', neverTwice, actsOnce, rungClosesOnce],
  P2: ['never lost', neverLost, reachesOutcome],
  P3: ['never a guess', neverAGuess, flatIsTrue, actsAsTold],
  P4: ['never late', neverLate, opensInTime],
  P5: ['the way out is open', wayOutOpen, exitsGoOut, closesOnTime, plansAct],
  P6: ['the kill switch holds', killSwitchHolds, switchCloses, opensNothingUnderSwitch],
  P7: ['same checks', oneDoor, storedOnce],
  P8: ['accounts are isolated', isolated],
  P9: ['the limits hold', limitsHold],
  P10: ['never unguarded in silence', saysSo, takesUpAgain],
};
const OUTLAST_A_RESTORE = ['P1', 'P6', 'P8', 'P9'];

/** For each promise, how many cases were judged, and the violations with their evidence. */
export function check(accounts) {
  const indexed = accounts.map((account) => ({
    ...account,
    ordersLabelled: indexBy(account.books.orders, 'label'),
    ordersWithTicket: indexBy(account.books.orders, 'ticket'),
    requestsLabelled: indexBy(account.requests, 'label'),
    requestsWithId: indexBy(account.requests, 'id'),
    readingsLabelled: indexBy(account.readings, 'label'),
    loggedUnder: indexBy(account.log, 'key'),
    requestsAimedAt: indexBy(account.requests, 'target'),
    dealsOn: indexBy(account.books.deals ?? [], 'position'),
    spellsWithTicket: indexBy(account.books.spells, 'ticket'),
    exitsOfLabel: indexBy([...account.instructions, ...account.triggers], 'closes'),
  }));
  const restored = indexed.map(asRestored);

  return Object.entries(PROMISES).map(([promise, [name, ...judges]]) => {
    const verdict = { promise, name, judged: 0, violations: [] };
    for (const account of OUTLAST_A_RESTORE.includes(promise) ? indexed : restored) {
      const violation = (what, evidence) => verdict.violations.push({ account: account.name, what, evidence });
      for (const judge of judges) verdict.judged += judge(account, violation);
    }
    return verdict;
  });
}
