/** The faults that have been injected into a paper account. */
import { TerminalFailure } from '../../protocol/failure.js';
import { CONDITIONS, SEND_FAULTS, type FaultKind, type PaperFault, type READ_FAULTS } from '../../protocol/paper.js';
import type { PaperBooks } from './books.js';
import type { StoredFault } from './entries.js';

export type SendFault = (typeof SEND_FAULTS)[number];
export type ReadFault = (typeof READ_FAULTS)[number];
export type LastingFault = (typeof CONDITIONS)[number];

export const MAX_FAULTS = 100;
const DEFAULT_DELAY_MS = 2000;
const DEFAULT_LATE_FILL_MS = 120_000;

export function addFault(books: PaperBooks, fault: PaperFault, nowUtcMs: number): void {
  const isCondition = CONDITIONS.some((kind) => kind === fault.kind);
  // A lasting fault has no count, so injecting it again only changes when it ends.
  const others = isCondition ? books.faults.filter((other) => other.kind !== fault.kind) : books.faults;
  if (others.length >= MAX_FAULTS) {
    throw new TerminalFailure('bad_command', `An account holds at most ${MAX_FAULTS} faults. Clear them first.`);
  }
  const ending = isCondition && fault.ms !== undefined ? { untilUtcMs: nowUtcMs + fault.ms } : {};
  books.post('faults', [...others, { ...fault, ...ending }]);
}

export function isInForce(fault: StoredFault, nowUtcMs: number): boolean {
  return fault.untilUtcMs === undefined || nowUtcMs < fault.untilUtcMs;
}

/** Uses up one count of the oldest fault that is of one of these kinds. */
export function takeFault<Kind extends FaultKind>(
  books: PaperBooks,
  kinds: readonly Kind[],
): (PaperFault & { kind: Kind }) | undefined {
  const met = books.faults.find((fault): fault is PaperFault & { kind: Kind } => kinds.some((k) => k === fault.kind));
  if (!met) return undefined;
  const counted = books.faults.map((fault) => (fault === met ? { ...fault, count: fault.count - 1 } : fault));
  const left = counted.filter((fault) => fault.count > 0);
  books.post('faults', left);
  return met;
}

export function takeSendFault(books: PaperBooks): { kind: SendFault; ms: number } | undefined {
  const fault = takeFault(books, SEND_FAULTS);
  return (
    fault && {
      kind: fault.kind,
      ms: fault.ms ?? (fault.kind === 'late_fill' ? DEFAULT_LATE_FILL_MS : DEFAULT_DELAY_MS),
    }
  );
}
