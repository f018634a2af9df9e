import { Agent, request } from 'node:http';
import { json } from 'node:stream/consumers';

/** Longer than a gateway lets any call run. */
const TIMEOUT_MS = 40_000;
const agent = new Agent({ keepAlive: true, timeout: TIMEOUT_MS });

/** Never rejects: a call that got no whole answer has the status 0. Leaner than fetch, since it shares the cores. */
export function call(url, { method = 'GET', apiKey, headers, body } = {}) {
  const text = body === undefined ? '' : JSON.stringify(body);
  const allHeaders = {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(text),
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    ...headers,
  };
  return new Promise((resolve) => {
    const fail = (error) => resolve({ status: 0, body: { error: error.code ?? error.message } });
    const outgoing = request(url, { method, agent, headers: allHeaders, timeout: TIMEOUT_MS }, (response) => {
      const atLimit = response.headers['x-ratelimit-remaining'] === '0';
      json(response).then((answer) => resolve({ status: response.statusCode, body: answer, atLimit }), fail);
    });
    outgoing.on('timeout', () => outgoing.destroy(new Error('no answer')));
    outgoing.on('error', fail).end(text);
  });
}

/** Answers with the status and body of the tool's envelope, as `call` would for its route. */
export async function callTool(url, apiKey, name, input) {
  const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } };
  const answer = await call(`${url}/mcp`, { method: 'POST', apiKey, body });
  if (answer.status !== 200) return answer;
  return { ...answer, ...(answer.body.result?.structuredContent ?? { status: 500 }) };
}
