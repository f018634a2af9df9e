import { LATEST_PROTOCOL_VERSION, localhostAllowedHostnames, validateOriginHeader } from '@modelcontextprotocol/server';
import { All, Controller, Inject, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Authenticator } from '../access/authenticator.js';
import { Config } from '../platform/config.js';
import { ApiError } from '../platform/errors.js';
import { McpTransport, SERVER_INFO } from './mcp-transport.js';

const DESCRIPTION = {
  server: SERVER_INFO,
  transport: 'streamable-http',
  protocolVersion: LATEST_PROTOCOL_VERSION,
  hint: 'POST JSON-RPC 2.0 (initialize, tools/list, tools/call) with "Authorization: Bearer" and an API key or an OAuth token.',
};

@Controller('mcp')
export class McpController {
  private readonly ownHostnames: string[];

  constructor(
    private readonly transport: McpTransport,
    private readonly authenticator: Authenticator,
    @Inject(Config) { PUBLIC_URL }: Config,
  ) {
    this.ownHostnames = [...localhostAllowedHostnames(), ...(PUBLIC_URL ? [new URL(PUBLIC_URL).hostname] : [])];
  }

  @All()
  async handle(@Req() request: Request, @Res() response: Response): Promise<void> {
    if (!validateOriginHeader(request.headers.origin, this.ownHostnames).ok) {
      throw new ApiError('forbidden_origin', 'Pages on other sites may not call this server.');
    }
    // An MCP client's GET asks for a stream of events. Told anything but 405, it asks again every second.
    if (request.method === 'GET' && !request.headers.accept?.includes('text/event-stream')) {
      response.json(DESCRIPTION);
      return;
    }
    if (request.method !== 'POST') {
      response.setHeader('Allow', 'GET, POST');
      throw new ApiError('method_not_allowed', 'This server keeps no sessions and sends no stream. Use POST.');
    }

    const sender = this.authenticator.callerOf(request);
    if (Array.isArray(request.body)) {
      // The SDK would run them all: many trades for one count of the rate limit.
      const error = { code: -32600, message: 'Batches are not accepted. Send one message in each request.' };
      response.status(400).json({ jsonrpc: '2.0', id: null, error });
      return;
    }
    await this.transport.serve(request, response, sender);
  }
}
