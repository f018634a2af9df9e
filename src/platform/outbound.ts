import fetch, { type RequestInit, type Response } from 'node-fetch';
import { useAgent } from 'request-filtering-agent';

const MAX_ANSWER_BYTES = 64 * 1024;

/**
 * Fetches a URL that a user chose. Each address is checked as it is dialled, so no DNS answer can lead into the
 * private network, and no redirect is followed.
 */
export function fetchPublic(url: string, init: RequestInit, allowIPAddressList: string[]): Promise<Response> {
  const agent = useAgent(url, { allowIPAddressList });
  return fetch(url, { ...init, agent, redirect: 'manual', size: MAX_ANSWER_BYTES });
}
