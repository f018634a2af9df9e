import { Injectable } from '@nestjs/common';
import pTimeout from 'p-timeout';
import { AuditService } from '../audit/audit.service.js';
import type { Answer } from '../platform/api/answer.js';
import type { Call, EndpointSpec } from '../platform/api/endpoint.js';
import { inputOf, type BoundEndpoint } from '../platform/api/endpoints.js';
import { tooSlow } from '../platform/api/refusal.js';
import { validate } from '../platform/api/validate.js';
import { ApiError, invalid } from '../platform/errors.js';
import {
  grantOn,
  holds,
  isAdminScope,
  isBounded,
  isPerson,
  type Grant,
  type Principal,
} from '../platform/principal.js';

/** Clients give a call 30 s, and the checks before this deadline starts take some of them. */
export const CALL_DEADLINE_MS = 25_000;

/** A call as it arrives, whichever way. */
export interface Knock extends Pick<Call, 'caller' | 'via' | 'overLimit'> {
  fields: Record<string, unknown>;
  /** A refusal of the way the fields were carried. Like any about input, it yields to those about access. */
  malformed?: ApiError;
}

type Access = Exclude<EndpointSpec['access'], string>;
type Finder = (id: unknown) => Promise<{ id: string; workspaceId: string } | undefined>;

/** What a call can name by its id alone, and how such an id starts. */
const ID_PREFIXES = { account: 'acc', hook: 'hk' } as const;
type Owned = keyof typeof ID_PREFIXES;

export function noSuch(kind: Owned): ApiError {
  return new ApiError(`no_such_${kind}`, `No ${kind} has this id. list_${kind}s (GET /v1/${kind}s) shows yours.`);
}

function personRequired(endpoint: string): ApiError {
  return new ApiError(
    'person_required',
    `Only a person may call ${endpoint}, in the dashboard or with the fillgate command.`,
  );
}

/** The checks that every call passes, in the same order over REST, MCP and the CLI: rate, access, input. */
@Injectable()
export class Door {
  private readonly finders = new Map<Owned, Finder>();

  constructor(private readonly audit: AuditService) {}

  findWith(kind: Owned, finder: Finder): void {
    this.finders.set(kind, finder);
  }

  async admit(spec: EndpointSpec, knock: Knock): Promise<Call<unknown>> {
    const { caller, via, overLimit } = knock;
    if (overLimit && !spec.wayOut) throw overLimit;
    if (spec.access === 'signed_in' && caller.kind !== 'person') throw personRequired(spec.manual.name);
    const subject = typeof spec.access === 'string' ? undefined : await this.subjectOf(spec, spec.access, knock);
    if (knock.malformed) throw knock.malformed;
    return { caller, via, overLimit, subject, input: validate(inputOf(spec), knock.fields) };
  }

  async call(endpoint: BoundEndpoint, knock: Knock): Promise<Answer> {
    const call = await this.admit(endpoint.spec, knock);
    return pTimeout(endpoint.run(call), { milliseconds: CALL_DEADLINE_MS, fallback: () => Promise.reject(tooSlow()) });
  }

  private async subjectOf(spec: EndpointSpec, access: Access, knock: Knock): Promise<unknown> {
    const { caller, fields } = knock;
    if (access.on === 'caller' || caller.kind === 'operator_key') {
      if (!holds(caller, access.scope)) await this.refuseCaller(spec, access.scope, knock);
      return undefined;
    }
    if (access.on === 'account' || access.on === 'hook') {
      const { on } = access;
      const id = fields[on];
      if (typeof id !== 'string') throw invalid(`${on} is required: an id, ${ID_PREFIXES[on]}_..., from list_${on}s.`);
      const subject = await this.finders.get(on)?.(id.trim());
      const grant = subject && grantOn(caller, subject);
      // Another workspace's must look exactly like one that does not exist.
      if (!subject || !grant) throw noSuch(on);
      await this.allowed(spec, access, knock, [grant], subject.id);
      return subject;
    }
    if (access.on === 'instance') {
      if (!caller.operator) await this.allowed(spec, access, knock, [...caller.grants], null);
      return undefined;
    }

    const named = typeof fields.workspace === 'string' ? fields.workspace.trim() : undefined;
    const grants = caller.grants.filter((grant) => named === undefined || grant.workspace === named);
    if (grants.length === 0) {
      throw new ApiError('no_such_workspace', 'No such workspace. list_workspaces (GET /v1/workspaces) shows yours.');
    }
    if (access.on === 'workspace' && grants.filter(({ accounts }) => !accounts).length > 1) {
      throw invalid('workspace is required, as there are several.');
    }
    const workspaces = await this.allowed(spec, access, knock, grants, null);
    return access.on === 'workspace' ? workspaces[0] : workspaces;
  }

  /** The workspaces among `grants` where the call is allowed. If there is none, the refusal is audited and thrown. */
  private async allowed(
    { manual }: EndpointSpec,
    access: Exclude<Access, { on: 'caller' }>,
    knock: Knock,
    grants: Grant[],
    subject: string | null,
  ): Promise<string[]> {
    const { caller } = knock;
    const { on, scope, only } = access;
    const wholeWorkspace = (on === 'workspace' || on === 'workspaces') && !access.perAccount;
    const holding = grants.filter((grant) => grant.scopes.includes(scope));
    const free = holding.filter(
      (grant) => !(only === 'unbounded' ? isBounded(grant) : wholeWorkspace && grant.accounts),
    );
    const met = {
      [scope]: holding.length > 0,
      person: only !== 'person' || isPerson(caller),
      operator: only !== 'operator' || caller.operator,
      unbounded: free.length > 0,
    };
    const lacks = Object.keys(met).find((need) => !met[need]);
    if (!lacks) return free.map((grant) => grant.workspace);
    await this.noteRefusal(
      manual.name,
      lacks,
      knock,
      grants.map(({ workspace }) => workspace),
      subject,
    );
    throw refusalFor(caller, manual.name, lacks);
  }

  private async refuseCaller({ manual }: EndpointSpec, scope: string, knock: Knock): Promise<never> {
    const { caller } = knock;
    const isAdmin = caller.kind === 'operator_key';
    // Without an operator key there is no admin to pin the call on, and anyone could fill the instance's log.
    if (!isAdmin && isAdminScope(scope)) throw refusalFor(caller, manual.name, 'operator');
    await this.noteRefusal(
      manual.name,
      scope,
      knock,
      isAdmin ? [null] : caller.grants.map(({ workspace }) => workspace),
      null,
    );
    throw refusalFor(caller, manual.name, scope);
  }

  private async noteRefusal(
    endpoint: string,
    lacks: string,
    { caller, overLimit }: Knock,
    workspaces: (string | null)[],
    subject: string | null,
  ): Promise<void> {
    // A call that is refused is no exit. Unlimited, it would let any key flood the audit log.
    if (overLimit) throw overLimit;
    for (const workspace of workspaces) {
      await this.audit.record(caller, { action: 'scope.refuse', workspace, subject, details: { endpoint, lacks } });
    }
  }
}

/** `lacks` is a scope, or what the endpoint's `only` asks for. */
function refusalFor({ kind }: Principal, endpoint: string, lacks: string): ApiError {
  if (lacks === 'person') return personRequired(endpoint);
  if (lacks === 'operator')
    return new ApiError('operator_required', `Only the instance's operator may call ${endpoint}.`);
  if (lacks === 'unbounded') {
    const message = `This credential is limited to some accounts or has a budget, so it may not call ${endpoint}. Ask a person to do it in the dashboard.`;
    return new ApiError('unbounded_required', message);
  }
  return new ApiError(
    'missing_scope',
    kind === 'person'
      ? `A member can only read, and ${endpoint} needs the '${lacks}' scope. Ask an owner for another role.`
      : `This credential lacks the '${lacks}' scope that ${endpoint} needs. Ask the owner for one that has it.`,
  );
}
