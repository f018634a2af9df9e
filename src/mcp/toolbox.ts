import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { EndpointDispatcher, type RawCall } from '../access/endpoint-dispatcher.js';
import { Answer } from '../platform/api/answer.js';
import {
  IDEMPOTENCY_FIELD,
  describeScopes,
  scopesOf,
  type Call,
  type EndpointSpec,
  type ToolTraits,
} from '../platform/api/endpoint.js';
import { Endpoints, type BoundEndpoint } from '../platform/api/endpoints.js';
import { detailedBody, toRefusal } from '../platform/api/refusal.js';
import { invalid } from '../platform/errors.js';
import { Log } from '../platform/log.js';
import { holds, isAdminScope, ROLE_SCOPES, type Principal } from '../platform/principal.js';
import { answerWithout, describeWithout, type HiddenTools } from './hidden-tools.js';
import { toolInputSchema } from './tool-schema.js';
import { Views } from './views.js';

export type McpCaller = Pick<RawCall, 'caller' | 'overLimit' | 'arrivedMs'>;

interface ToolEntry {
  endpoint: BoundEndpoint;
  definition: Tool;
}

/** Every endpoint that has a tool's manual, as an MCP tool. It knows none of them by name. */
@Injectable()
export class Toolbox implements OnModuleInit {
  private readonly tools = new Map<string, ToolEntry>();

  constructor(
    private readonly endpoints: Endpoints,
    private readonly dispatcher: EndpointDispatcher,
    private readonly views: Views,
    @Inject(Log) private readonly log: Log,
  ) {}

  onModuleInit(): void {
    for (const endpoint of this.endpoints.all()) {
      const { name, tool } = endpoint.spec.manual;
      if (!tool) continue;
      const view = tool.view && { _meta: this.views.metaFor(tool.view) };
      this.tools.set(name, { endpoint, definition: { ...describeTool(endpoint.spec, tool), ...view } });
    }
  }

  /**
   * By the caller's best role, not its scopes: a model that sees a tool can tell the person which scope it lacks.
   * Only the admin tools go by scope. A caller's toolsets then narrow the list.
   */
  listFor(caller: Principal): Tool[] {
    const reachable = new Set<string>(caller.grants.flatMap(({ role, scopes }) => [...ROLE_SCOPES[role], ...scopes]));
    const isListed = ({ access }: EndpointSpec) => {
      if (typeof access === 'string') return true;
      if (access.on !== 'caller') return reachable.has(access.scope);
      return !isAdminScope(access.scope) || holds(caller, access.scope);
    };
    const listed = [...this.tools.values()].filter(({ endpoint }) => isListed(endpoint.spec));
    const definitions = listed.map((tool) => tool.definition);
    if (!caller.toolsets) return definitions;
    const hidden = this.hiddenFrom(caller);
    return definitions
      .filter(({ name }) => !hidden.has(name))
      .map((tool) => ({ ...tool, description: describeWithout(tool.description ?? '', hidden) }));
  }

  private hiddenFrom({ toolsets }: Principal): HiddenTools {
    if (!toolsets) return new Map();
    const traitsOf = (name = '') => this.tools.get(name)?.endpoint.spec.manual.tool;
    const isShown = (name?: string) => traitsOf(name)?.toolsets.some((toolset) => toolsets.includes(toolset));
    const hidden = [...this.tools.keys()].filter((name) => !isShown(name));
    return new Map(hidden.map((name) => [name, [traitsOf(name)?.standIn].find(isShown)]));
  }

  /**
   * Undefined for a tool that does not exist. Every other failure is a result that the model can read. A tool outside
   * the caller's toolsets runs too: an app may have kept an older list, and an exit must not be refused for that.
   */
  async call(name: string, given: Record<string, unknown>, from: McpCaller): Promise<CallToolResult | undefined> {
    const tool = this.tools.get(name);
    if (!tool) return undefined;
    const { status, body, notes } = await this.answer(tool, given, from);
    const hidden = new Map(this.hiddenFrom(from.caller));
    hidden.delete(name);
    return toResult(new Answer(status, hidden.size > 0 ? answerWithout(body, hidden) : body, notes));
  }

  private async answer(tool: ToolEntry, given: Record<string, unknown>, from: McpCaller): Promise<Answer> {
    const fields = { ...given };
    for (const [field, value] of Object.entries(tool.endpoint.spec.manual.tool?.defaults ?? {}))
      fields[field] ??= value;
    const lacksKey =
      tool.definition.inputSchema.required?.includes(IDEMPOTENCY_FIELD) && fields[IDEMPOTENCY_FIELD] == null;
    const malformed = lacksKey
      ? invalid(`${IDEMPOTENCY_FIELD} is required: any text that is unique to this trade.`)
      : undefined;
    let call: Call<unknown> | undefined;
    try {
      call = await this.dispatcher.admit(tool.endpoint.spec, { ...from, via: 'mcp', fields, malformed });
      return await this.dispatcher.run(tool.endpoint, call);
    } catch (error) {
      const refusal = toRefusal(error, this.log);
      return new Answer(refusal.status, detailedBody(refusal, { ...fields, ...call?.input }), refusal.extra);
    }
  }
}

/** The envelope has no `outputSchema`: it is the same for every tool, and `instructions` describes it once. */
export function describeTool(spec: EndpointSpec, { mark }: ToolTraits): Tool {
  const { name, title, description } = spec.manual;
  const inputSchema = toolInputSchema(spec);
  const isIdempotent = mark === 'read-only' || IDEMPOTENCY_FIELD in (inputSchema.properties ?? {});
  return {
    name,
    description: scopesOf(spec).includes('read') ? description : description + describeScopes(spec),
    inputSchema: inputSchema as Tool['inputSchema'],
    annotations: {
      // Every version of the protocol looks for a title here, so the tool has no second one of its own.
      title,
      readOnlyHint: mark === 'read-only',
      destructiveHint: mark === 'destructive',
      ...(isIdempotent && { idempotentHint: true }),
      openWorldHint: typeof spec.access !== 'string' && spec.access.on === 'account',
    },
  };
}

function toResult({ status, body, notes: { retryAfterS, truncated, figures } }: Answer): CallToolResult {
  const envelope = {
    status,
    retry_after: retryAfterS ?? null,
    body,
    ...(truncated && { truncated }),
    ...(figures && { figures }),
  };
  return {
    content: [{ type: 'text', text: JSON.stringify(envelope) }],
    structuredContent: envelope,
    isError: status >= 400,
  };
}
