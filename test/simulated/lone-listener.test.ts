/** A process that is Redis's only subscriber keeps its events to itself. One that joins must lose nothing by that. */
import { Redis } from 'ioredis';
import { expect, it, onTestFinished } from 'vitest';
import { BUY } from '../api/samples.js';
import { bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

const stack = await useSimulatedStack();
const account = await stack.paperAccount();
const published = async () =>
  Number(/cmdstat_publish:calls=(\d+)/.exec(await stack.redis.command('INFO', 'commandstats'))[1]);

it.skipIf(!stack.redis)('publishes again once another process subscribes, and says that events were lost', async () => {
  await stack.time.sleep(2000);
  const before = await published();
  await bodyOf(account.post('/orders', BUY));
  expect(await published()).toBe(before);

  const heard: string[] = [];
  const newcomer = new Redis(stack.redis.url).on('message', (_channel, message) => heard.push(message));
  onTestFinished(() => newcomer.disconnect());
  await newcomer.subscribe('fillgate:events');
  await stack.redis.command('PUBLISH', 'fillgate:events', `${crypto.randomUUID()}[["subscribed",null]]`);
  const { request } = await bodyOf(account.post('/orders', BUY));
  await eventually(() => expect(heard.join()).toMatch(new RegExp(`events_lost.*request_moved.*${request}`)));
});
