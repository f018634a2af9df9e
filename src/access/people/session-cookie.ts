/** How a browser carries a session, and the rule that keeps other sites from using it. */
import type { IncomingHttpHeaders } from 'node:http';
import { parseCookie, stringifySetCookie } from 'cookie';

export const SESSION_COOKIE = 'fillgate_session';
export const SESSION_LIFETIME_S = 30 * 86_400;

export function sessionSecretIn({ cookie }: IncomingHttpHeaders): string | undefined {
  return cookie === undefined ? undefined : parseCookie(cookie)[SESSION_COOKIE];
}

/** A null secret clears the cookie. */
export function sessionCookie(secret: string | null, secure: boolean): string {
  const maxAge = secret === null ? 0 : SESSION_LIFETIME_S;
  return stringifySetCookie(SESSION_COOKIE, secret ?? '', {
    maxAge,
    secure,
    path: '/v1',
    httpOnly: true,
    sameSite: 'strict',
  });
}

/**
 * SameSite alone would trust other ports and subdomains. But a page of another origin can neither add a header, since
 * no preflight is ever granted, nor hide its origin when it opens a WebSocket.
 */
export function isFromOwnPage(headers: IncomingHttpHeaders, publicUrl: string | undefined): boolean {
  const { origin, host, upgrade } = headers;
  if (origin === undefined) return upgrade === undefined && headers['x-requested-with'] !== undefined;
  const isOurs = URL.parse(origin)?.host === host || origin === URL.parse(publicUrl ?? '')?.origin;
  return isOurs && (upgrade !== undefined || headers['x-requested-with'] !== undefined);
}
