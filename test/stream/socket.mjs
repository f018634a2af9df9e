import { once } from 'node:events';
import WebSocket from 'ws';
import { eventually } from '../support/eventually.mjs';

/** Resolves once `subscribed` has come. A refused upgrade rejects with its `status` and `body`. */
export async function openStream(url, key, account, headers = { Authorization: `Bearer ${key}` }) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/v1/accounts/${account}/stream`, { headers });
  const frames = [];
  socket.on('message', (data) => frames.push(String(data) === 'pong' ? { type: 'pong' } : JSON.parse(data)));
  socket.on('unexpected-response', async (_, response) => {
    const body = JSON.parse(Buffer.concat(await response.toArray()));
    socket.emit('error', Object.assign(new Error(body.message), { status: response.statusCode, body }));
  });
  const closed = new Promise((resolve) => socket.once('close', resolve));
  await once(socket, 'message');

  /** Takes the first frame of a type that fits, waiting for one if need be. */
  const take = (type, fits = () => true) =>
    eventually(() => {
      const index = frames.findIndex((frame) => frame.type === type && fits(frame));
      if (index < 0) throw new Error(`No such ${type} among ${JSON.stringify(frames.slice(-10))}`);
      return frames.splice(index, 1)[0];
    });
  const askTicks = (symbols) => {
    socket.send(JSON.stringify({ id: '7', method: 'PUT', path: '/ticks', body: { symbols } }));
    return take('response');
  };
  return { socket, frames, closed, take, askTicks };
}
