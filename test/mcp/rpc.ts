/** MCP with no client library. */
import { apiClient, bodyOf } from '../support/index.js';

export function mcpCaller(url: string, key: string) {
  const rpc = (method: string, params?: object) =>
    bodyOf(apiClient(url, key).post('/mcp', { jsonrpc: '2.0', id: 1, method, params }));
  return {
    rpc,
    tools: async () => (await rpc('tools/list')).result.tools,
    /** Resolves with the envelope. */
    call: async (name: string, args: object = {}) => {
      const { result, error } = await rpc('tools/call', { name, arguments: args });
      if (error) throw new Error(`${name} failed as JSON-RPC: ${JSON.stringify(error)}`);
      return result.structuredContent;
    },
  };
}
