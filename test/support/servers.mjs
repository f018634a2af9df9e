/** Small servers on loopback that stand for the outside world. */
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { Agent, createServer as createTlsServer } from 'node:https';
import nodeFetch from 'node-fetch';
import { generate } from 'selfsigned';

export async function makeCertificate() {
  const extensions = [
    { name: 'basicConstraints', cA: true },
    { name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] },
  ];
  const { cert, private: key } = await generate([{ name: 'commonName', value: '127.0.0.1' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions,
  });
  return { cert, key };
}

/** `calls` has what it was sent. `answer` gives the status and the JSON for each. */
export async function startRecorder({ port = 0, tls, answer = () => [200, {}] } = {}) {
  const calls = [];
  const server = await listen(port, tls, async (request, response) => {
    const call = {
      url: request.url,
      headers: request.headers,
      text: Buffer.concat(await request.toArray()).toString(),
    };
    calls.push(call);
    const [status, body] = await answer(call);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  return { ...server, calls };
}

/** Ends TLS, and says nothing of it to `target`, as the plainest proxy does. */
export function startTlsProxy(port, tls, target) {
  return listen(port, tls, (request, response) => {
    const { method, headers } = request;
    const onward = forward(target + request.url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
}

async function listen(port, tls, handle) {
  const server = (tls ? createTlsServer(tls, handle) : createServer(handle)).listen(port, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http${tls ? 's' : ''}://127.0.0.1:${server.address().port}`,
    stop: () => server.close().closeAllConnections(),
  };
}

/** Node's own fetch takes no certificate once it runs. */
export function trustingFetch(ca) {
  const agent = new Agent({ ca });
  return async (url, init) => {
    const answer = await nodeFetch(String(url), { ...init, headers: [...new Headers(init?.headers)], agent });
    return new Response(await answer.arrayBuffer(), { status: answer.status, headers: [...answer.headers] });
  };
}
