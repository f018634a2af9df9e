import { expect, it } from 'vitest';
import { isFromOwnPage } from './session-cookie.js';

const host = '127.0.0.1:8400';
const marked = { 'x-requested-with': 'fetch' };
const socket = { upgrade: 'websocket' };

it.each([
  ['a read by our page', { ...marked }, true],
  ['a change by our page', { ...marked, origin: `http://${host}` }, true],
  ['our page behind a proxy that rewrites Host', { ...marked, origin: 'https://trade.example.com' }, true],
  ["our page's socket", { ...socket, origin: `http://${host}` }, true],
  ['a link or an image', {}, false],
  ['a form', { origin: `http://${host}` }, false],
  ['another port', { ...marked, origin: 'http://127.0.0.1:3000' }, false],
  ['a sandboxed frame', { ...marked, origin: 'null' }, false],
  ['a sibling domain', { ...socket, origin: 'https://blog.example.com' }, false],
  ['a socket with no origin', { ...socket, ...marked }, false],
])('%s', (_, headers, allowed) => {
  expect(isFromOwnPage({ host, ...headers }, 'https://trade.example.com')).toBe(allowed);
});
