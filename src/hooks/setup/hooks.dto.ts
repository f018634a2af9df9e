import { z } from 'zod';
import { ACCOUNT_FIGURES, MAX_AGE_LIMIT_S } from '../../execution/instructions/instruction.js';
import { PriceMoveField, PriceMoveView } from '../../execution/instructions/price-move.dto.js';
import { IsoTime, choice, line } from '../../platform/api/fields.js';
import { FORMATS, LEGACY_SIZE_KINDS } from '../messages/message.js';
import { StaysOpen } from '../owned/lane.views.js';
import { HOOK_DEFAULTS } from './hook-defaults.js';
import type { Hook } from './hook.entity.js';
import { NewTarget, TargetView, targetView } from './targets.dto.js';
import { MAX_TARGETS } from './targets.js';

const DISTANCE_UNITS = ['pips', 'price', 'percent'] as const;

const SETTINGS = {
  name: line(80).describe('What people call it.'),
  maxAgeS: z.int().min(1).max(MAX_AGE_LIMIT_S).describe("An older entry is refused. A message's own max_age wins."),
  maxMove: PriceMoveField.optional()
    .nullable()
    .describe("Skips an entry further from its alert's price, or without one. Null: no limit."),
  tvIpsOnly: z.boolean().describe("Take alerts only from TradingView's addresses."),
  quota: z.int().min(1).max(1_000_000).describe('Entries a minute. Exits do not count.'),
  notify: z.boolean().describe('Leave a notice when an alert is refused or fails.'),
  format: choice(FORMATS).describe('How its messages are written.'),
  units: z
    .strictObject({
      risk: choice(LEGACY_SIZE_KINDS).optional().describe('What risk= is.'),
      levels: choice(DISTANCE_UNITS).optional().describe('What sl= and tp= are.'),
      entry: choice(DISTANCE_UNITS).optional().describe('What price= is.'),
      accfilter: choice(ACCOUNT_FIGURES)
        .optional()
        .describe('What accfilter= is held against. Default: the lowest of the first three.'),
      pct: z
        .number()
        .positive()
        .max(100)
        .optional()
        .describe('The percentage that closelongpct and closeshortpct close.'),
    })
    .describe("For pineconnector: its legacy parameters' units, as set in its EA."),
  repeatWindowS: z
    .int()
    .min(0)
    .max(300)
    .describe("Without an event_id, a body that repeats its lane's last one within this many seconds is a duplicate."),
};

/** Unlike a trade's idempotency key, it is optional over MCP too. */
const retryKey = line(128).optional().describe('Any unique text. A repeat with it only answers the same URL.');

export const Rotation = z.object({ retry_key: retryKey });
export type Rotation = z.infer<typeof Rotation>;

export const HookFilter = z.object({
  include: choice(['deleted']).optional().describe('Also deleted hooks, whose logs can still be read.'),
});
export type HookFilter = z.infer<typeof HookFilter>;

export const NewHook = z.object({
  name: SETTINGS.name,
  maxAgeS: SETTINGS.maxAgeS.default(HOOK_DEFAULTS.maxAgeS),
  maxMove: SETTINGS.maxMove,
  tvIpsOnly: SETTINGS.tvIpsOnly.default(false),
  quota: SETTINGS.quota.default(HOOK_DEFAULTS.quota),
  notify: SETTINGS.notify.default(true),
  format: SETTINGS.format.default('fillgate'),
  units: SETTINGS.units.default({}),
  repeatWindowS: SETTINGS.repeatWindowS.default(HOOK_DEFAULTS.repeatWindowS),
  targets: z
    .array(NewTarget)
    .max(MAX_TARGETS)
    .default([])
    .describe('The accounts that trade its alerts, each as in add_hook_target.'),
  retry_key: retryKey,
});
export type NewHook = z.infer<typeof NewHook>;

/** A null removes the limit only if the field is nullable at its top, which `partial` would undo. */
export const HookUpdate = z.object(SETTINGS).partial().extend({ maxMove: SETTINGS.maxMove });
export type HookUpdate = z.infer<typeof HookUpdate>;

export const HookView = z
  .object({
    id: z.string(),
    workspace: z.string(),
    ...SETTINGS,
    maxMove: PriceMoveView.nullable().describe(
      "How far the bid may be from an alert's price for an entry. Null is no limit.",
    ),
    status: z
      .enum(['active', 'halted', 'suspended', 'paused', 'deleted'])
      .describe(
        "`halted`: PineConnector's eaoff has stopped its entries. `suspended`: they are stopped until a person " +
          'rotates or keeps its URL. In both, exits go on. `deleted` is answered only with `include`.',
      ),
    suspension: z.string().nullable().describe('Why it is suspended. A paused hook can have one too.'),
    url: z.string().describe('Masked, except where a new URL is answered.'),
    revision: z.int().describe('Rises with every change.'),
    applied: z.boolean().describe('Always true: a change holds for the next alert.'),
    targets: z.array(TargetView),
    warnings: z.array(z.string()).describe('What would keep TradingView from reaching the URL.'),
    created_at: IsoTime,
    updated_at: IsoTime,
  })
  .meta({ id: 'Hook' });
export type HookView = z.infer<typeof HookView>;

function statusOf({ status, suspension }: Hook): HookView['status'] {
  if (status === 'paused' || status === 'deleted') return status;
  return suspension ? 'suspended' : status;
}

export function hookView(hook: Hook, { url, warnings }: Pick<HookView, 'url' | 'warnings'>): HookView {
  const { id, name, revision, maxAgeS, maxMove, tvIpsOnly, quota, notify, format, units, repeatWindowS } = hook;
  return {
    id,
    workspace: hook.workspaceId,
    name,
    status: statusOf(hook),
    suspension: hook.suspension,
    url,
    revision,
    applied: true,
    maxAgeS,
    maxMove,
    tvIpsOnly,
    quota,
    notify,
    format,
    units,
    repeatWindowS,
    targets: hook.targets.map(targetView),
    warnings,
    created_at: hook.createdAt.toISOString(),
    updated_at: hook.updatedAt.toISOString(),
  };
}

export const HookUrlView = z
  .object({ id: z.string(), url: z.string().describe('With its secret.'), warnings: HookView.shape.warnings })
  .meta({ id: 'HookUrl' });
export type HookUrlView = z.infer<typeof HookUrlView>;

export const HookLeavingOpen = HookView.extend({ stays_open: StaysOpen });

export const DeletedHook = z.object({
  id: z.string(),
  done: z.boolean().describe('Always true.'),
  stays_open: StaysOpen,
});
