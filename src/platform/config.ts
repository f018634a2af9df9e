import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';

const whole = (fallback: number, min: number, max: number) => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error }).default(fallback);
};
const url = (protocol: RegExp, example: string) => z.url({ protocol, error: `must look like ${example}` }).optional();
const folder = z.string().transform((path) => resolve(path.replace(/^~(?=$|[\\/])/, homedir())));
const Subnet = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);
const Proxy = z.union([Subnet, z.enum(['loopback', 'linklocal', 'uniquelocal'])]);
const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;

/** Every setting. `.env.example` explains each, and a test keeps the two in step. */
export const Settings = z.object({
  PORT: whole(8400, 0, 65_535),
  BIND: z.string().default('127.0.0.1'),
  PUBLIC_URL: url(/^https?$/, 'https://trade.example.com').transform((given) => given?.replace(/\/+$/, '')),
  TRUST_PROXY: z
    .string()
    .refine((list) => list.split(',').every((proxy) => Proxy.safeParse(proxy.trim()).success), {
      error: 'must be addresses, subnets or "loopback", separated by commas',
    })
    .optional(),
  DATA_DIR: folder.default(() => join(homedir(), '.fillgate')),
  DATABASE_URL: url(
    /^(mysql|mariadb)$/,
    'mysql://user:password@host:3306/fillgate, with any / ? or # in the password percent-encoded',
  )
    .refine((given) => given === undefined || URL.parse(given)?.pathname.match(/^\/?$/) == null, {
      error: "must end with the database's name",
    })
    .refine((given) => given === undefined || !/%(?![\da-f]{2})/i.test(given), {
      error: 'must have each % written as %25',
    }),
  REDIS_URL: url(/^rediss?$/, 'redis://host:6379'),
  SECRET_KEY: z.string().min(32, { error: 'must have at least 32 characters' }).optional(),
  PREVIOUS_SECRET_KEY: z.string().optional(),
  METRICS_TOKEN: z
    .string()
    .regex(/^[!-~]{16,}$/, { error: 'must have at least 16 characters, all of them ASCII and none a space' })
    .optional(),
  ALLOW_PRIVATE_ADDRESSES: z
    .string()
    .transform((list) => list.split(/[\s,;]+/).filter(Boolean))
    .refine((list) => list.every((each) => Subnet.safeParse(each).success), {
      error: 'must be addresses or subnets, separated by commas',
    })
    .default([]),
  SMTP_URL: url(/^smtps?$/, 'smtps://user:password@mail.example.com'),
  MAIL_FROM: z.string().default('Fillgate <fillgate@localhost>'),
  TELEGRAM_API_URL: url(/^https?$/, 'https://api.telegram.org').default('https://api.telegram.org'),
  HEARTBEAT_URL: url(/^https?$/, 'https://monitor.example.com/ping/fillgate'),
  COMPETITIONS: z.stringbool({ error: 'must be true or false' }).default(false),
  WALLET_SIGN_IN: z.stringbool({ error: 'must be true or false' }).default(false),
  LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(LOG_LEVELS, { error: `must be one of ${LOG_LEVELS.join(', ')}` }))
    .default('info'),

  RATE_LIMIT_PER_MINUTE: whole(6000, 1, 1_000_000_000),
  ENTRY_DEADLINE_MS: whole(10_000, 100, 600_000),
  REQUEST_DEADLINE_MS: whole(60_000, 100, 3_600_000),
  APPROVAL_DEADLINE_MS: whole(300_000, 100, 300_000),
  SEND_TIMEOUT_MS: whole(30_000, 100, 300_000),
  EXIT_PATIENCE_MS: whole(5000, 100, 10_000),
  ANSWER_WAIT_MS: whole(5000, 0, 10_000),
  ALERT_STORE_TIMEOUT_MS: whole(2500, 100, 60_000),
  SETTLING_TIME_MS: whole(300_000, 100, 86_400_000),
  ACCOUNT_LEASE_MS: whole(60_000, 100, 3_600_000),
  TERMINAL_DOWN_MS: whole(30_000, 100, 3_600_000),
  RETENTION_DAYS: whole(7, 7, 60),
  AUDIT_RETENTION_DAYS: whole(365, 90, 7300),

  HOST_PORT: whole(8401, 0, 65_535),
  HOST_BIND: z.string().default('127.0.0.1'),
  HOST_ADDRESS: z.string().optional(),
  HOST_TLS: z.stringbool({ error: 'must be true or false' }).default(false),
  MT5_TEMPLATE: folder.optional(),
  MT5_TEMPLATES_DIR: folder.optional(),
  MT5_PYTHON: z.string().default('python'),
  MT5_WINE: z.string().optional(),
  MT5_USE_CONFIG_FLAG: z.stringbool({ error: 'must be true or false' }).default(true),
  MT5_START_GAP_MS: whole(5000, 0, 600_000),
  PAPER_SEED: z.coerce.number({ error: 'must be a whole number' }).int({ error: 'must be a whole number' }).optional(),
});
export type Settings = z.infer<typeof Settings>;

/** Throws with one line for each wrong setting, and never repeats a value: it may hold a password. */
export function parseSettings(env: Record<string, string | undefined>): Settings {
  const given = Object.entries(env).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : []));
  const parsed = Settings.safeParse(Object.fromEntries(given));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => `${issue.path.join('.')} ${issue.message}.`);
  throw new Error([...new Set(problems)].join('\n'));
}

export type Address = Pick<Settings, 'PUBLIC_URL' | 'BIND' | 'PORT'>;

/** What the gateway's links start with. */
export function baseUrl({ PUBLIC_URL, BIND, PORT }: Address): string {
  const host = BIND === '0.0.0.0' || BIND === '::' ? '127.0.0.1' : isIPv6(BIND) ? `[${BIND}]` : BIND;
  return PUBLIC_URL ?? `http://${host}:${PORT}`;
}

export const ROLES = ['api', 'worker'] as const;
export type ProcessRole = (typeof ROLES)[number];

/** What a running gateway is given: the settings, with the servers and the secret key found. */
export interface Config extends Settings {
  DATABASE_URL: string;
  SECRET_KEY: string;
  /** A CLI command serves nothing and has none, unless it sends trades itself: then it has `command`. */
  roles: readonly (ProcessRole | 'command')[];
}
export const Config = Symbol('Config');
