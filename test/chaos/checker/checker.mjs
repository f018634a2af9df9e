/** Judges the promises of docs/guarantees.md. Pure: see record.mjs for all that it reads. */
import { isolated, oneDoor, wayOutOpen } from './answers.mjs';
import { limitsHold } from './limits.mjs';
import { neverAGuess, neverLost, neverTwice } from './outcomes.mjs';
import { indexBy } from './record.mjs';
import { killSwitchHolds, neverLate } from './timing.mjs';

const PROMISES = {
  P1: ['never twice', neverTwice],
  P2: ['never lost', neverLost],
  P3: ['never a guess', neverAGuess],
  P4: ['never late', neverLate],
  P5: ['the way out is open', wayOutOpen],
  P6: ['the kill switch holds', killSwitchHolds],
  P7: ['one door', oneDoor],
  P8: ['accounts are isolated', isolated],
  G: ['the limits hold', limitsHold],
};

/** For each promise, how many cases were judged, and the violations with their evidence. */
export function check(accounts) {
  const indexed = accounts.map((account) => ({
    ...account,
    ordersLabelled: indexBy(account.books.orders, 'label'),
    ordersWithTicket: indexBy(account.books.orders, 'ticket'),
    requestsLabelled: indexBy(account.requests, 'label'),
    requestsWithId: indexBy(account.requests, 'id'),
    loggedUnder: indexBy(account.log, 'key'),
  }));

  return Object.entries(PROMISES).map(([promise, [name, judge]]) => {
    const verdict = { promise, name, judged: 0, violations: [] };
    for (const account of indexed) {
      verdict.judged += judge(account, (what, evidence) => {
        verdict.violations.push({ account: account.name, what, evidence });
      });
    }
    return verdict;
  });
}
