import type { Address } from '../../platform/config.js';
import { isOurResource, resourceOf } from './resource.js';

export type OAuthParams = Record<string, unknown>;

/** The parameters to replace, so that what an app means is not refused for how it is written. */
export function corrections(route: string, params: OAuthParams, address: Address, scopes: string[]): OAuthParams {
  const corrected: OAuthParams = {};
  // A parameter that was sent twice is an array.
  if ([params.resource].flat().every((asked) => typeof asked === 'string' && isOurResource(address, asked))) {
    corrected.resource = resourceOf(address);
  }
  const { scope = '' } = params;
  if (route === 'authorization' && typeof scope === 'string') {
    // An app that names none of our scopes leaves the whole choice to the person.
    const namesOurs = scope.split(' ').some((asked) => scopes.includes(asked));
    if (!namesOurs) corrected.scope = [scope, ...scopes].join(' ').trim();
  }
  // An app may repeat here all that it once asked for. It gets what the person ticked, and the answer says so.
  if (params.grant_type === 'refresh_token') corrected.scope = undefined;
  return corrected;
}
