/** On whose behalf instructions are carried out, and what a source of trades tells execution about its owners. */
import { extensionPoint } from '../../platform/extensions.js';
import { isAutomation, type Actor, type Budget } from '../../platform/principal.js';
import type { Source } from '../../trading/tag.js';

/** Whoever gave an instruction, such as a hook. Its instructions touch only the positions that it opened. */
export interface Owner extends Actor {
  /** What its requests are recorded under, and the letter in their tags. */
  source: Source;
}

/** A key, an app or a person. Unlike a hook or a copier, it trades beside whatever else is on the account. */
export function isCredential({ kind }: Owner): boolean {
  return !isAutomation(kind) && kind !== 'system';
}

/** The words for one kind of owner in messages to a person. */
export interface Wording {
  /** Such as "hook". */
  owner: string;
  /** What its instructions are called, such as "alert". */
  instruction: string;
  /** Why an entry that had to wait is no longer wanted. */
  calledOff: string;
  /** How to cure a problem in the owner's own terms. Each is a sentence that follows the description of the problem. */
  advice: Partial<
    Record<
      | 'noSignalPrice'
      | 'wrongUnit'
      | 'wrongDefaultUnit'
      | 'firedBeforeEntry'
      | 'bothSides'
      | 'secondLimitExit'
      | 'placeholder',
      string
    >
  >;
}

export const PLAIN_WORDING: Wording = {
  owner: 'owner',
  instruction: 'instruction',
  calledOff: 'While this entry waited, its owner withdrew it.',
  advice: {},
};

export interface OwnerStatus {
  name: string;
  workspaceId: string;
  /** Whether an entry that has been waiting may still be sent to the account. */
  mayEnter: boolean;
  /** Whether a delivery that fails is worth a notice. */
  notify: boolean;
  /** What its entries count against, if it is a credential that has a budget. */
  budget?: Budget;
}

/** Undefined for an owner that no longer exists. */
export type LookUpOwner = (owner: string, account: string) => Promise<OwnerStatus | undefined>;

/** Marks the method that reads one kind of owner as it is now. Each source of trades has one. */
export const LooksUpOwner = extensionPoint<LookUpOwner, { kind: Owner['kind']; wording?: Wording }>('LooksUpOwner');

export function withAdvice(problem: string, advice: string | undefined): string {
  return advice ? `${problem} ${advice}` : problem;
}
