import { Injectable } from '@nestjs/common';
import { DiscoveryService, MetadataScanner } from '@nestjs/core';
import { z } from 'zod';
import { isAdminScope, SCOPES } from '../principal.js';
import { Answer } from './answer.js';
import { ENDPOINT, type Call, type EndpointSpec } from './endpoint.js';

type Handler = (call: Call<unknown>) => unknown;

export interface BoundEndpoint {
  spec: EndpointSpec;
  run(call: Call<unknown>): Promise<Answer>;
}

/** Every endpoint of every controller, for MCP and the CLI, which do not go through Nest's router. */
@Injectable()
export class Endpoints {
  private found?: BoundEndpoint[];

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly scanner: MetadataScanner,
  ) {}

  all(): BoundEndpoint[] {
    return (this.found ??= this.discovery.getControllers().flatMap(({ instance }) => {
      const controller = instance as Record<string, Handler>;
      return this.scanner.getAllMethodNames(Object.getPrototypeOf(controller) as object).flatMap((name) => {
        const handler = controller[name];
        const spec = handler && (Reflect.getMetadata(ENDPOINT, handler) as EndpointSpec | undefined);
        if (!handler || !spec) return [];
        return [{ spec, run: async (call: Call<unknown>) => toAnswer(spec, await handler.call(controller, call)) }];
      });
    }));
  }

  /** The scopes that can be given to a credential: whatever some endpoint asks for. */
  scopes(): { ordinary: string[]; admin: string[] } {
    const asked = this.all().flatMap(({ spec: { access } }) => (typeof access === 'string' ? [] : access.scope));
    const all = [...new Set([...SCOPES, ...asked])];
    return { ordinary: all.filter((scope) => !isAdminScope(scope)), admin: all.filter(isAdminScope) };
  }
}

export function toAnswer(spec: EndpointSpec, result: unknown): Answer {
  return result instanceof Answer ? (result as Answer) : new Answer(spec.statuses?.[0] ?? 200, result);
}

const SUBJECT_FIELDS = {
  account: { account: z.string().describe('Its name or id.') },
  hook: { hook: z.string().describe('Its id, hk_...') },
  copier: { copier: z.string().describe('Its name or id.') },
  workspace: {
    workspace: z.string().optional().describe('Its id, ws_... Needed if there are several.'),
  },
  instance: {},
  caller: {},
  workspaces: { workspace: z.string().optional().describe('Only this one, ws_...') },
};

const inputs = new WeakMap<EndpointSpec, z.ZodObject>();

/** All that an endpoint takes: the field that names its subject, then its own. */
export function inputOf(spec: EndpointSpec): z.ZodObject {
  let input = inputs.get(spec);
  if (!input) {
    const subject = typeof spec.access === 'string' ? {} : SUBJECT_FIELDS[spec.access.on];
    const own: z.ZodObject = spec.input ?? z.object({});
    // Unlike a new object from the two shapes, this keeps the rules that span several fields.
    input = own.clone({ ...own.def, shape: { ...subject, ...own.shape }, catchall: z.never() });
    inputs.set(spec, input);
  }
  return input;
}
