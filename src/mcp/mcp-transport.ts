import { toNodeHandler, type NodeMcpRequestHandler } from '@modelcontextprotocol/node';
import {
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  WebStandardStreamableHTTPServerTransport,
  createMcpHandler,
  isLegacyRequest,
  type AuthInfo,
  type McpHandlerRequestOptions,
} from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import type { Request as HttpRequest, Response as HttpResponse } from 'express';
import { VERSION } from '../platform/version.js';
import { instructionsFor } from './instructions.js';
import { plainToolCallIn } from './plain-tool-call.js';
import { getPrompt, listPrompts } from './prompts.js';
import { Toolbox, type McpCaller } from './toolbox.js';
import { APPS_EXTENSION, Views } from './views.js';

export const SERVER_INFO = { name: 'fillgate', version: VERSION };

/** MCP over stateless HTTP with JSON answers, in both eras of the protocol. */
@Injectable()
export class McpTransport {
  private readonly handle: NodeMcpRequestHandler;

  constructor(
    private readonly toolbox: Toolbox,
    private readonly views: Views,
  ) {
    // It answers in JSON, since no tool sends notifications. Saying so makes the SDK print a warning into the log.
    const modern = createMcpHandler(({ authInfo }) => this.serverFor(authInfo), { legacy: 'reject' });
    this.handle = toNodeHandler({
      fetch: async (request, options) =>
        (await isLegacyRequest(request, options?.parsedBody))
          ? this.serveLegacy(request, options)
          : modern.fetch(request, options),
    });
  }

  async serve(request: HttpRequest, response: HttpResponse, sender: McpCaller): Promise<void> {
    const plain = plainToolCallIn(request.headers, request.body);
    const result = plain && (await this.toolbox.call(plain.params.name, plain.params.arguments, sender));
    if (result) return void response.json({ result, jsonrpc: '2.0', id: plain.id });

    const auth: AuthInfo = { token: '', clientId: sender.caller.id, scopes: [], extra: { sender } };
    await this.handle(Object.assign(request, { auth }), response, request.body);
  }

  /** The SDK's own fallback would answer in server-sent events, and refuse a bare curl for its Accept header. */
  private async serveLegacy(request: Request, options: McpHandlerRequestOptions | undefined): Promise<Response> {
    request.headers.set('accept', 'application/json, text/event-stream');
    const server = this.serverFor(options?.authInfo);
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      enableJsonResponse: true,
    });
    await server.connect(transport);
    try {
      return await transport.handleRequest(request, options);
    } finally {
      await server.close();
    }
  }

  /** One for each request, which is cheap: the tools' definitions are made once. */
  private serverFor(auth: AuthInfo | undefined): McpServer {
    const sender = auth?.extra?.sender as McpCaller;
    const tools = this.toolbox.listFor(sender.caller);
    const names = tools.map(({ name }) => name);
    const mcp = new McpServer(SERVER_INFO, {
      capabilities: {
        tools: { listChanged: false },
        prompts: { listChanged: false },
        resources: { listChanged: false },
        extensions: APPS_EXTENSION,
      },
      instructions: instructionsFor(sender.caller, names),
    });
    // `registerTool` would word validation failures itself, outside our envelope and without a code.
    mcp.server.setRequestHandler('tools/list', () => ({ tools }));
    mcp.server.setRequestHandler('tools/call', async ({ params }) => {
      const result = await this.toolbox.call(params.name, params.arguments ?? {}, sender);
      if (!result) throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'No tool has this name. See tools/list.');
      return result;
    });
    mcp.server.setRequestHandler('prompts/list', () => ({ prompts: listPrompts(names) }));
    mcp.server.setRequestHandler('prompts/get', ({ params }) => getPrompt(names, params.name, params.arguments ?? {}));
    mcp.server.setRequestHandler('resources/list', () => ({ resources: this.views.list() }));
    mcp.server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
    mcp.server.setRequestHandler('resources/read', ({ params }) => this.views.read(params.uri));
    return mcp;
  }
}
