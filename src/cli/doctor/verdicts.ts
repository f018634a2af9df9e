/** Pure functions that turn the doctor's observations of a set-up into findings. */
import { BlockList, isIPv6 } from 'node:net';
import type { AccountRecordView } from '../../accounts/accounts.dto.js';
import type { SecretsCensus } from '../../platform/sealed-columns.js';
import type { Check } from '../../protocol/methods.js';
import { failed, ok, warning } from '../../protocol/checks.js';

const MAX_SKEW_MS = 2000;

const NOT_PUBLIC = new BlockList();
for (const subnet of [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.168.0.0/16',
  '::/127',
  'fc00::/7',
  'fe80::/10',
]) {
  const [address = '', bits] = subnet.split('/');
  NOT_PUBLIC.addSubnet(address, Number(bits), familyOf(address));
}

function familyOf(address: string) {
  return isIPv6(address) ? 'ipv6' : 'ipv4';
}

interface PublicUrlSighting {
  url: URL;
  /** What its name resolves to. */
  addresses: string[];
  /** Why no gateway answered there, if none did. */
  problem: string | undefined;
  trustsProxy: boolean;
}

export const NO_PUBLIC_URL = warning(
  'PUBLIC_URL',
  'It is not set. TradingView and hosted chat apps need a public address.',
  'For those, put a proxy with TLS in front, as docker/Caddyfile does, and set PUBLIC_URL and TRUST_PROXY.',
);

export function judgePublicUrl({ url, addresses, problem, trustsProxy }: PublicUrlSighting): Check[] {
  const checks = [judgeReach(url, addresses, problem)];
  // A URL leaves out its scheme's own port.
  if (!['', '80', '443'].includes(url.port)) {
    const detail = `TradingView calls only ports 80 and 443, not ${url.port}.`;
    checks.push(warning('Public port', detail, 'Serve the gateway on 443 through a proxy, and change PUBLIC_URL.'));
  }
  if (url.protocol !== 'https:') {
    const detail = 'PUBLIC_URL is plain HTTP: keys travel unencrypted, and chat apps refuse it.';
    checks.push(warning('HTTPS', detail, 'Put a proxy with TLS in front, as docker/Caddyfile does.'));
  } else if (!trustsProxy) {
    const detail = "It is not set, so every caller seems to have the proxy's address.";
    checks.push(warning('TRUST_PROXY', detail, "Set it to the proxy's address, or to loopback."));
  }
  return checks;
}

function judgeReach({ hostname, origin }: URL, addresses: string[], problem: string | undefined): Check {
  const name = 'PUBLIC_URL';
  if (addresses.length === 0) {
    return failed(
      name,
      `${hostname} does not resolve.`,
      'Point its DNS record at this machine, or correct PUBLIC_URL.',
    );
  }
  if (problem !== undefined) {
    const fix = 'Check that the proxy runs and has its certificate, and that the firewall lets ports 80 and 443 in.';
    return failed(name, `No gateway answers at ${origin}: ${problem}.`, fix);
  }
  if (addresses.every((address) => NOT_PUBLIC.check(address, familyOf(address)))) {
    const detail = `${origin} answers, but at a private address, which outsiders cannot reach.`;
    return warning(name, detail, 'For TradingView and hosted chat apps, use a public domain name or a tunnel.');
  }
  return ok(name, `${origin} has a public address, and answers this machine. A firewall may still bar others.`);
}

export function judgeClock(name: string, leadMs: number): Check {
  if (Math.abs(leadMs) <= MAX_SKEW_MS) return ok(name, `Within ${MAX_SKEW_MS / 1000} s of this machine's.`);
  const detail = `${Math.round(Math.abs(leadMs) / 1000)} s ${leadMs > 0 ? 'ahead of' : 'behind'} this machine's.`;
  return warning(name, detail, 'Turn NTP on for both: `timedatectl set-ntp true`, or on Windows `w32tm /resync`.');
}

export function judgeSecrets({ current, previous, lost }: SecretsCensus): Check {
  const [first] = lost;
  if (first) {
    const detail = `SECRET_KEY does not open ${lost.length} of them, such as the ${first.what} of ${first.id}.`;
    const fix = 'Set PREVIOUS_SECRET_KEY to the old key and run `fillgate secrets rotate`, or enter them again.';
    return failed('Secrets', detail, fix);
  }
  if (previous === 0) return ok('Secrets', `SECRET_KEY opens all ${current}.`);
  return warning('Secrets', `PREVIOUS_SECRET_KEY is still needed for ${previous}.`, 'Run `fillgate secrets rotate`.');
}

export function judgeAccounts(accounts: AccountRecordView[]): Check[] {
  const running = accounts.filter(({ desired }) => desired === 'running');
  const troubled = running.filter(({ status, causes }) => status !== 'connected' || causes.length > 0);
  if (troubled.length === 0) return [ok('Accounts', `${running.length} connected, of ${accounts.length}.`)];
  return troubled.map(({ id, name, status, causes, detail }) =>
    (status === 'connected' || status === 'starting' ? warning : failed)(
      `Account ${name}`,
      `${[...new Set([status, ...causes])].join(', ')}.`,
      detail ?? `Read \`fillgate accounts logs ${id}\`.`,
    ),
  );
}
