import { EventEmitter } from 'node:events';
import { expect, it } from 'vitest';
import { MAX_BACKLOG_BYTES, Subscriber } from './subscriber.js';

it('drops what a slow reader has no room for, still answers it, and says how much it missed', () => {
  const sent: string[] = [];
  const socket = Object.assign(new EventEmitter(), { bufferedAmount: 0, send: (text) => sent.push(text) });
  const subscriber = new Subscriber(socket);
  subscriber.begin('acc');
  socket.bufferedAmount = MAX_BACKLOG_BYTES + 1;
  subscriber.tell('first');
  subscriber.tell('second');
  socket.emit('message', Buffer.from('ping'), false);
  socket.bufferedAmount = 0;
  subscriber.tell('third');
  expect(sent.slice(1)).toEqual(['pong', '{"type":"lagged","missed":2}', 'third']);
});
