/** The inputs of the endpoints that connect, rename, move and remove an account. */
import { IANAZone } from 'luxon';
import { z } from 'zod';
import { choice, line, symbolName } from '../platform/api/fields.js';
import { Mt5Settings, TEMPLATE_NAME } from '../protocol/account.js';
import { MAX_FEED_SYMBOLS, PAPER_CURRENCIES, PaperSettings, WEEKDAYS } from '../protocol/paper.js';
import { NEW_YORK_CLOSE } from '../trading/broker-time.js';
import { MAX_NAME_LENGTH } from './unique-names.js';
import { foldName } from './fold-name.js';

const accountName = line(MAX_NAME_LENGTH).refine((name) => foldName(name) !== '', 'must have something to read');

const points = z.int().min(0).max(100_000).optional();

const swap = z.number().min(-10_000).max(10_000).optional();

const NOT_A_LOGIN = "must be the account's number, in digits";
const login = z
  .union([z.string().trim(), z.int(NOT_A_LOGIN)], NOT_A_LOGIN)
  .transform((given) => String(given).replace(/^0+/, ''))
  .refine((digits) => /^\d{1,18}$/.test(digits), NOT_A_LOGIN);

/** Not trimmed: a space can be part of it. */
const password = z
  .string('must be text, in quotes')
  .min(1)
  .max(128)
  .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), 'must be one line, without control characters')
  .meta({ format: 'password', description: 'Stored encrypted, and never shown again.' });

const PAPER_FIELDS = {
  balance: z.number().min(1).max(1e12).multipleOf(0.01, 'must be whole cents').optional().describe('Default: 10000.'),
  currency: choice(PAPER_CURRENCIES).optional().describe('Default: USD.'),
  margin_mode: choice(['hedging', 'netting']).optional().describe('Default: hedging.'),
  leverage: z.int().min(1).max(3000).optional().describe('Default: 100.'),
  commission_per_lot: z.number().min(0).max(10_000).optional().describe('Money, charged when a lot is opened.'),
  swap_long: swap.describe('Money per lot for each night that a buy is held. A cost is negative.'),
  swap_short: swap.describe('The same for a sell.'),
  swap_triple_day: choice(WEEKDAYS).optional().describe('Its night counts three times. Default: wednesday.'),
  fifo_close: z.boolean().optional().describe("A symbol's positions must close oldest first."),
  execution: choice(['market', 'instant']).optional(),
  filling: choice(['fok', 'ioc']).optional().describe('The only filling that symbols allow. Default: both.'),
  stops_level: points.describe('Points, for every symbol.'),
  freeze_level: points.describe('Points, for every symbol.'),
  symbol_suffix: line(8).optional().describe('Added to every symbol, as in EURUSDm.'),
  contract_scale: z.literal([0.01, 0.1, 1, 10]).optional().describe('Multiplies every contract size.'),
  follows: line(40)
    .optional()
    .describe('A connected account of this workspace, whose symbols, currency and prices it takes.'),
  symbols: z
    .array(symbolName)
    .min(1)
    .max(MAX_FEED_SYMBOLS)
    .optional()
    .describe('With `follows`. Default: the first 20 in its Market Watch.'),
  large_tickets: z.boolean().optional().describe('Tickets start above 2^53.'),
};

const MT5_FIELDS = {
  login: login.optional(),
  server: line(128).optional().describe("As MT5's login dialog names it, or host:port."),
  password: password.optional(),
  template: line(64)
    .regex(TEMPLATE_NAME, "must be the name of a folder in the host's MT5_TEMPLATES_DIR")
    .optional()
    .describe("Which of the host's MT5 installations to use. Default: its MT5_TEMPLATE."),
  zone: line(64)
    .refine(
      (zone) => zone === NEW_YORK_CLOSE || IANAZone.isValidZone(zone),
      `must be ${NEW_YORK_CLOSE} or a zone such as Europe/Athens`,
    )
    .optional()
    .describe(`The broker's time zone, or ${NEW_YORK_CLOSE}. Default: its offset is measured.`),
};

export const NewAccount = z
  .object({
    driver: choice(['paper', 'mt5']).describe(
      '`mt5` takes login, server, password, template and zone; `paper` the rest.',
    ),
    name: accountName.optional().describe('If another account of the workspace has it, a program gets one like it.'),
    location: line(80).optional().describe('Only a host at this location.'),
    host: line(80).optional().describe('Only this host. For the operator.'),
    ...PAPER_FIELDS,
    ...MT5_FIELDS,
  })
  .superRefine((asked: Record<string, unknown>, context) => {
    const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    const isMt5 = asked.driver === 'mt5';
    for (const field of Object.keys(isMt5 ? PAPER_FIELDS : MT5_FIELDS)) {
      if (asked[field] !== undefined) refuse(field, `is for ${isMt5 ? 'paper' : 'mt5'} accounts only`);
    }
    if (asked.symbols !== undefined && asked.follows === undefined) refuse('symbols', 'needs follows');
    for (const field of ['symbol_suffix', 'currency', 'contract_scale']) {
      if (asked[field] !== undefined && asked.follows !== undefined) refuse(field, 'cannot go with follows');
    }
    for (const field of isMt5 ? ['login', 'server', 'password'] : []) {
      if (asked[field] === undefined) refuse(field, 'is required for an mt5 account');
    }
  });
export type NewAccount = z.infer<typeof NewAccount>;

export function settingsOf(asked: NewAccount): PaperSettings | Mt5Settings {
  if (asked.driver === 'mt5') return Mt5Settings.parse(asked);
  const { balance = 10_000, margin_mode = 'hedging', leverage = 100 } = asked;
  return PaperSettings.parse({ ...asked, balance, margin_mode, leverage });
}

export const NewName = z.object({
  name: accountName.describe('No other account of the workspace may have it, in any case or spacing.'),
});
export type NewName = z.infer<typeof NewName>;

export const NewPassword = z.object({ password });
export type NewPassword = z.infer<typeof NewPassword>;

export const Move = z.object({
  host: line(80).optional().describe('The new host. Default: the one with the fewest accounts.'),
  host_is_off: z.boolean().default(false).describe('Your word that the old host is off, so that it need not be asked.'),
});
export type Move = z.infer<typeof Move>;

export const RemovedView = z.object({ id: z.string(), removed: z.literal(true), message: z.string() });
export type RemovedView = z.infer<typeof RemovedView>;
