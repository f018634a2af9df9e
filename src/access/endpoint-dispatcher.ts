import { Injectable, type OnModuleInit } from '@nestjs/common';
import { AuditService } from '../audit/audit.service.js';
import { Clock } from '../clock/clock.js';
import type { Answer } from '../platform/api/answer.js';
import { splitRoute, type Call, type EndpointSpec } from '../platform/api/endpoint.js';
import { inputOf, type BoundEndpoint } from '../platform/api/endpoints.js';
import { tooSlow } from '../platform/api/refusal.js';
import { isRecord, validate } from '../platform/api/validate.js';
import { ApiError, invalid } from '../platform/errors.js';
import { Extensions } from '../platform/extensions.js';
import { grantOn, holds, isAdminScope, isBounded, isPerson, type Grant } from '../platform/principal.js';
import { FindsSubject, type SubjectFinder, type SubjectKind } from './extension-points.js';
import { refusalFor } from './refusals.js';

/** Clients give a call 30 s, and the checks before this deadline starts take some of them. */
export const CALL_DEADLINE_MS = 25_000;

/** A call as it arrives over REST or MCP or from the CLI, before any check. */
export interface RawCall extends Pick<Call, 'caller' | 'via' | 'overLimit'> {
  /** Left out, it is now. */
  arrivedMs?: number;
  fields: Record<string, unknown>;
  /** Set if a field came in the wrong place. It is thrown only after the access checks, like any error about input. */
  malformed?: ApiError;
}

type Access = Exclude<EndpointSpec['access'], string>;

const NAMED_BY: Record<SubjectKind, string> = {
  account: 'its name or id',
  hook: 'an id, hk_...',
  copier: 'its name or id',
};

export function noSuch(kind: SubjectKind): ApiError {
  return new ApiError(`no_such_${kind}`, `There is no such ${kind}. list_${kind}s (GET /v1/${kind}s) shows yours.`);
}

/** The checks that every call passes, in the same order over REST, MCP and the CLI: rate, access, input. */
@Injectable()
export class EndpointDispatcher implements OnModuleInit {
  private finders!: Record<SubjectKind, SubjectFinder>;

  constructor(
    private readonly audit: AuditService,
    private readonly extensions: Extensions,
  ) {}

  onModuleInit(): void {
    const finderOf = (kind: SubjectKind) => {
      const [first, ...others] = this.extensions.all(FindsSubject).filter(({ options }) => options === kind);
      if (first && others.length === 0) return first.provider;
      throw new Error(`Exactly one method must be marked @FindsSubject('${kind}').`);
    };
    this.finders = { account: finderOf('account'), hook: finderOf('hook'), copier: finderOf('copier') };
  }

  async admit(spec: EndpointSpec, rawCall: RawCall): Promise<Call<unknown>> {
    const { caller, via, overLimit, arrivedMs = Clock.nowMs() } = rawCall;
    if (overLimit && !spec.wayOut) throw overLimit;
    if (spec.access === 'signed_in' && caller.kind !== 'person') throw refusalFor(caller, spec.manual.name, 'person');
    const subject = typeof spec.access === 'string' ? undefined : await this.subjectOf(spec, spec.access, rawCall);
    if (rawCall.malformed) throw rawCall.malformed;
    // With the id in place of a name, a retry is the same call whichever of the two it gives.
    const onAccount = typeof spec.access !== 'string' && spec.access.on === 'account' && isRecord(subject);
    const fields = onAccount ? { ...rawCall.fields, account: subject.id } : rawCall.fields;
    return { caller, via, overLimit, arrivedMs, subject, input: validate(inputOf(spec), fields) };
  }

  async call(endpoint: BoundEndpoint, rawCall: RawCall): Promise<Answer> {
    return this.run(endpoint, await this.admit(endpoint.spec, rawCall));
  }

  run(endpoint: BoundEndpoint, call: Call<unknown>): Promise<Answer> {
    return Clock.timeout(endpoint.run(call), {
      milliseconds: CALL_DEADLINE_MS,
      fallback: () => Promise.reject(tooSlow()),
    });
  }

  private async subjectOf(spec: EndpointSpec, access: Access, rawCall: RawCall): Promise<unknown> {
    const { caller, fields } = rawCall;
    if (access.on === 'caller' || caller.kind === 'operator_key') {
      if (!holds(caller, access.scope)) await this.refuseCaller(spec, access.scope, rawCall);
      return undefined;
    }
    if (access.on === 'account' || access.on === 'hook' || access.on === 'copier') {
      const { on } = access;
      const named = fields[on];
      if (typeof named !== 'string') throw invalid(`${on} is required: ${NAMED_BY[on]}, from list_${on}s.`);
      const finder = this.finders[on];
      const subject = await finder.find(named.trim(), caller);
      const grant = subject && grantOn(caller, subject);
      // Another workspace's account, hook or copier must look exactly like one that does not exist.
      if (!subject || !grant) throw noSuch(on);
      const reachesMt5 = grant.paperOnly && access.scope !== 'read' && (await finder.reachesMt5(subject));
      await this.allowed(spec, access, rawCall, [grant], subject.id, reachesMt5);
      return subject;
    }
    if (access.on === 'instance') {
      if (!caller.operator) await this.allowed(spec, access, rawCall, [...caller.grants], null);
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
    const mayReachMt5 = splitRoute(spec).method !== 'GET' && !access.sparesMt5;
    const workspaces = await this.allowed(spec, access, rawCall, grants, null, mayReachMt5);
    return access.on === 'workspace' ? workspaces[0] : workspaces;
  }

  /** The workspaces among `grants` where the call is allowed. If there is none, the refusal is audited and thrown. */
  private async allowed(
    spec: EndpointSpec,
    access: Exclude<Access, { on: 'caller' }>,
    rawCall: RawCall,
    grants: Grant[],
    subject: string | null,
    reachesMt5 = false,
  ): Promise<string[]> {
    const { caller } = rawCall;
    const { on, scope, only } = access;
    const also = ('also' in access && access.also) || scope;
    const wholeWorkspace = (on === 'workspace' || on === 'workspaces') && !access.perAccount;
    const scoped = grants.filter((grant) => grant.scopes.includes(scope));
    const holding = scoped.filter((grant) => grant.scopes.includes(also));
    const free = holding.filter(
      (grant) => !(only === 'unbounded' ? isBounded(grant) : wholeWorkspace && grant.accounts),
    );
    const reaching = free.filter((grant) => !(grant.paperOnly && reachesMt5));
    const met = {
      [scope]: scoped.length > 0,
      [also]: holding.length > 0,
      person: only !== 'person' || isPerson(caller),
      operator: only !== 'operator' || caller.operator,
      unbounded: free.length > 0,
      mt5: reaching.length > 0,
    };
    const lacks = Object.keys(met).find((need) => !met[need]);
    if (!lacks) return reaching.map((grant) => grant.workspace);
    await this.noteRefusal(
      spec.manual.name,
      lacks,
      rawCall,
      grants.map(({ workspace }) => workspace),
      subject,
    );
    throw refusalFor(caller, spec.manual.name, lacks);
  }

  private async refuseCaller({ manual }: EndpointSpec, scope: string, rawCall: RawCall): Promise<never> {
    const { caller } = rawCall;
    const isAdmin = caller.kind === 'operator_key';
    // This refusal is not audited, or any credential could fill the instance's audit log.
    if (!isAdmin && isAdminScope(scope)) throw refusalFor(caller, manual.name, 'operator');
    await this.noteRefusal(
      manual.name,
      scope,
      rawCall,
      isAdmin ? [null] : caller.grants.map(({ workspace }) => workspace),
      null,
    );
    throw refusalFor(caller, manual.name, scope);
  }

  private async noteRefusal(
    endpoint: string,
    lacks: string,
    { caller, overLimit }: RawCall,
    workspaces: (string | null)[],
    subject: string | null,
  ): Promise<void> {
    // A refused call is no exit, so the rate limit applies. Without it any key could flood the audit log.
    if (overLimit) throw overLimit;
    for (const workspace of workspaces) {
      await this.audit.record(caller, { action: 'scope.refuse', workspace, subject, details: { endpoint, lacks } });
    }
  }
}
