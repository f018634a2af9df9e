import { baseUrl, type Address } from '../../platform/config.js';

export const RESOURCE_METADATA_PATH = '/.well-known/oauth-protected-resource';

/** What tokens are bound to. It must be the very URL that people paste into their app. */
export const resourceOf = (address: Address) => `${baseUrl(address)}/mcp`;

/** The `WWW-Authenticate` of a 401, from which an app finds its way to the sign-in. */
export function challenge(address: Address, scopes: readonly string[]): string {
  return `Bearer resource_metadata="${baseUrl(address)}${RESOURCE_METADATA_PATH}/mcp", scope="${scopes.join(' ')}"`;
}
