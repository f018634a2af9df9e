/** What later modules add to the checks on a call. */
import { extensionPoint } from '../platform/extensions.js';
import type { Grant, Principal } from '../platform/principal.js';

/** What a call can name without naming its workspace. */
export type SubjectKind = 'account' | 'hook' | 'copier';

export interface SubjectFinder<Subject = { id: string; workspaceId: string }> {
  /** `named` is its id, or for an account or a copier its name among those that the caller reaches. */
  find(named: string, caller: Principal): Promise<Subject | undefined>;
  /** Whether it is an MT5 account, or trades one. */
  reachesMt5(subject: Subject): boolean | Promise<boolean>;
}

/** Marks the `find` of the one `SubjectFinder` for a kind. */
export const FindsSubject = extensionPoint<SubjectFinder['find'], SubjectKind, SubjectFinder>('FindsSubject');

/** Marks the method that checks the bearer credentials of this form. Any other is taken for an API key. */
export const AuthenticatesBearer = extensionPoint<(secret: string) => Promise<Principal>, RegExp>(
  'AuthenticatesBearer',
);

/** Marks a method that gives a caller further grants, on accounts of the module's own. */
export const AddsGrants = extensionPoint<(caller: Principal) => Promise<Grant[]>>('AddsGrants');

/** Marks a method that ends what a credential has left behind and lost the right to. It must be safe to repeat. */
export const EnforcesRevocations = extensionPoint<() => Promise<void>>('EnforcesRevocations');
