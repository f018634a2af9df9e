import { describe, expect, it } from 'vitest';
import { hookUrl, reachWarnings } from './hook-url.js';

describe('reachWarnings', () => {
  it.each(['https://trade.example.com', 'http://203.0.113.9', 'https://example.com:80/gate', 'https://172.32.0.1'])(
    'has none for %s',
    (url) => expect(reachWarnings(url)).toEqual([]),
  );

  it.each([
    [undefined, /PUBLIC_URL is not set/],
    ['http://localhost', /private/],
    ['http://nas.local', /private/],
    ['https://192.168.1.5', /private/],
    ['https://100.101.102.103', /private/],
    ['https://[2001:db8::1]', /IPv6/],
    ['https://example.com:8443', /not 8443/],
  ])('has one for %s', (url, cause) => expect(reachWarnings(url)).toEqual([expect.stringMatching(cause)]));
});

it.each([
  ['0.0.0.0', 'http://127.0.0.1:8400/t/h/s'],
  ['::1', 'http://[::1]:8400/t/h/s'],
])('without PUBLIC_URL, a gateway bound to %s gives a URL that works on its own machine', (BIND, url) => {
  expect(hookUrl({ BIND, PORT: 8400 }, 'h', 's')).toBe(url);
});
