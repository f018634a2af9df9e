import { baseUrl, type Address } from '../../platform/config.js';

const METADATA_PATH = '/.well-known/oauth-protected-resource';
/** People paste the address with a last slash too, and VS Code requires the metadata to repeat it just as it was pasted. */
const MCP_PATHS = ['/mcp', '/mcp/'];

/** What tokens are bound to. */
export const resourceOf = (address: Address) => `${baseUrl(address)}/mcp`;

/** Whether an app's `resource` means this gateway. Some add a last slash, and some send the origin alone. */
export function isOurResource(address: Address, asked: string): boolean {
  const { href } = URL.parse(asked) ?? {};
  return ['/', ...MCP_PATHS].some((path) => new URL(baseUrl(address) + path).href === href);
}

/** The resource that the metadata at this path describes, if it is such a path. */
export function resourceDescribedAt(address: Address, path: string): string | undefined {
  if (path === METADATA_PATH) return resourceOf(address);
  const described = MCP_PATHS.find((mcpPath) => path === METADATA_PATH + mcpPath);
  return described && baseUrl(address) + described;
}

/** The `WWW-Authenticate` of a 401 at `path`, from which an app finds its way to the sign-in. */
export function challenge(address: Address, scopes: readonly string[], path: string): string {
  const metadata = baseUrl(address) + METADATA_PATH + (MCP_PATHS.includes(path) ? path : '/mcp');
  return `Bearer resource_metadata="${metadata}", scope="${scopes.join(' ')}"`;
}
