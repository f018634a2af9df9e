/**
 * An endpoint is one thing that a caller can ask for. It is declared once, on a controller's method, and from that
 * come its REST route, its OpenAPI entry, its MCP tool, its access check and its validation.
 */
import {
  RequestMapping,
  RequestMethod,
  SetMetadata,
  applyDecorators,
  createParamDecorator,
  type ExecutionContext,
} from '@nestjs/common';
import type { z } from 'zod';
import type { Toolset } from '../../wording/toolsets.js';
import type { ApiError, ErrorCode } from '../errors.js';
import type { Principal, Scope } from '../principal.js';
import type { Answer } from './answer.js';

type HttpMethod = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** What people and models read about an endpoint. A model has no other manual. */
export interface Manual {
  /** The OpenAPI operation's id, and the tool's name. */
  name: string;
  title: string;
  description: string;
  /** Left out, the endpoint is not a tool. */
  tool?: ToolTraits;
}

/** The entries of dashboard/src/chat. */
export type ViewName = 'overview' | 'trade' | 'performance';

export interface ToolTraits {
  /** `destructive` can close, cancel, stop or trade; `changes` alters the set-up only. */
  mark: 'read-only' | 'changes' | 'destructive';
  /** A credential with toolsets lists the tool if it has one of these. One without lists every tool. */
  toolsets: readonly Toolset[];
  /** The tool that a message names in this one's place, to a credential whose toolsets have only that one. */
  standIn?: string;
  /** What a chat app with MCP Apps shows beside the answer. */
  view?: ViewName;
  /** Fields whose inner fields another tool describes, so that the list does not say it twice. */
  brief?: readonly string[];
  /** Optional fields that only a program has a use for. The list leaves them out, and a call may still give them. */
  unlisted?: readonly string[];
  /** Used for arguments that a call leaves out: a model's context holds less than a program's memory. */
  defaults?: Record<string, unknown>;
}

export interface EndpointSpec {
  route: `${HttpMethod} /v1/${string}`;
  /** The OpenAPI operation's id, where the REST contract has fixed one that is not the manual's name. */
  operationId?: string;
  manual: Manual;
  /**
   * What the call acts on, which the dispatcher finds and hands over once the caller's scope there is checked:
   * one account, hook or copier, one workspace's id, the ids of all workspaces where the caller has the scope, or nothing.
   * `perAccount` admits a caller who is limited to some accounts: the method itself shows only those.
   * `also` is for set-up that can trade or take protection away, which needs both scopes.
   * `sparesMt5` lets a paper-only caller change a workspace: the method itself keeps it off the MT5 accounts.
   * `on: 'caller'` takes a scope that holds on no workspace, and an `admin:` one is an operator key's.
   * The four plain names need no scope: `signed_in` is a person about themselves, `visitor` anyone on the dashboard's pages.
   */
  access:
    | {
        on: 'account' | 'hook' | 'copier' | 'workspace' | 'workspaces';
        scope: Scope;
        also?: 'trade';
        only?: 'person' | 'operator' | 'unbounded';
        perAccount?: true;
        sparesMt5?: true;
      }
    | { on: 'instance'; scope: 'manage'; only: 'operator' }
    | { on: 'caller'; scope: string; only?: undefined }
    | 'any_credential'
    | 'signed_in'
    | 'visitor'
    | 'anyone';
  /** The fields of path, query, header and body in one object, without the one that names the subject. */
  input?: z.ZodObject;
  output: z.ZodType;
  /** The statuses that answer with `output`; 200 if left out. A bare result takes the first. */
  statuses?: readonly [number, ...number[]];
  errors?: readonly ErrorCode[];
  /** Can be an exit, which no rate limit may refuse. */
  wayOut?: true;
}

/** What an endpoint's method is given. */
export interface Call<Subject = undefined, Input = object> {
  caller: Principal;
  via: 'rest' | 'mcp' | 'cli' | 'dashboard';
  subject: Subject;
  input: Input;
  /** When it reached the gateway, before anything was looked up for it. */
  arrivedMs: number;
  /** On a `wayOut` endpoint, the refusal to throw if this call turns out not to be an exit. */
  overLimit?: ApiError;
}

export const ENDPOINT = Symbol('Endpoint');

type InputOf<Spec> = Spec extends { input: z.ZodObject } ? z.output<Spec['input']> : object;
type DeepReadonly<Value> = Value extends object ? { readonly [Key in keyof Value]: DeepReadonly<Value[Key]> } : Value;
type OutputOf<Spec extends EndpointSpec> = DeepReadonly<z.output<Spec['output']>>;
type ResultOf<Spec extends EndpointSpec> = OutputOf<Spec> | Answer<OutputOf<Spec>>;
/** This folder knows no accounts, hooks or copiers, so a method may take those as whatever type it names. */
type SubjectOf<Spec> = Spec extends { access: { on: 'workspace' } }
  ? string
  : Spec extends { access: { on: 'workspaces' } }
    ? string[]
    : Spec extends { access: { on: 'account' | 'hook' | 'copier' } }
      ? never
      : undefined;
type HandlerOf<Spec extends EndpointSpec> = (
  call: Call<SubjectOf<Spec>, InputOf<Spec>>,
  ...fromNest: never[]
) => ResultOf<Spec> | Promise<ResultOf<Spec>>;

/** The compiler holds the method to the schemas: it must take what `input` gives, and return what `output` describes. */
export function Endpoint<const Spec extends EndpointSpec>(
  spec: Spec,
): <Handler extends HandlerOf<Spec>>(
  target: object,
  key: string,
  descriptor: TypedPropertyDescriptor<Handler>,
) => void {
  const { method, path } = splitRoute(spec);
  return applyDecorators(SetMetadata(ENDPOINT, spec), RequestMapping({ method: RequestMethod[method], path }));
}

export const Called = createParamDecorator(
  (_: unknown, context: ExecutionContext) => context.switchToHttp().getRequest<{ call: Call<unknown> }>().call,
);

export function splitRoute({ route }: EndpointSpec): { method: HttpMethod; path: string } {
  const [method, path] = route.split(' ') as [HttpMethod, string];
  return { method, path };
}

/** Every scope that a caller needs. */
export function scopesOf({ access }: EndpointSpec): string[] {
  if (typeof access === 'string') return [];
  return 'also' in access && access.also ? [access.scope, access.also] : [access.scope];
}

/** The sentence that ends an endpoint's description, with the space before it. */
export function describeScopes(spec: EndpointSpec): string {
  const [scope, also] = scopesOf(spec);
  return scope ? ` Needs the ${scope} scope${also ? `, and ${also} too` : ''}.` : '';
}

export const IDEMPOTENCY_FIELD = 'idempotency_key';
export const IDEMPOTENCY_HEADER = 'Idempotency-Key';

/** The path parameters for which the REST contract fixes an empty 400 when they are no whole number. */
export const TICKET_PARAMETERS = ['order', 'position'];

/** Where a REST call carries a field. */
export function placeOf(field: string, spec: EndpointSpec): 'path' | 'header' | 'query' | 'body' {
  const { method, path } = splitRoute(spec);
  if (path.split('/').includes(`:${field}`)) return 'path';
  if (field === IDEMPOTENCY_FIELD) return 'header';
  return method === 'GET' || method === 'DELETE' ? 'query' : 'body';
}

export function toolManual(
  name: string,
  title: string,
  mark: ToolTraits['mark'],
  description: string,
  toolsets: readonly Toolset[] = [],
): Manual {
  return { name, title, description, tool: { mark, toolsets } };
}
