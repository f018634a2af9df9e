/** Every action that the audit log can hold. One that has no wording here cannot be recorded. */
import { ACCESS } from './access.js';
import { ACCOUNTS } from './accounts.js';
import { COMPETITIONS } from './competitions.js';
import { COPIERS } from './copiers.js';
import { GATEWAY } from './gateway.js';
import { HOOKS } from './hooks.js';
import { NEWS } from './news.js';
import { NOTIFICATIONS } from './notifications.js';
import { SIGN_INS } from './sign-ins.js';
import { TRADES } from './trades.js';
import type { Wording } from './wording.js';

const BY_TOPIC = {
  trades: TRADES,
  accounts: { ...ACCOUNTS, ...NEWS },
  hooks: HOOKS,
  copiers: COPIERS,
  access: ACCESS,
  sign_ins: SIGN_INS,
  notifications: NOTIFICATIONS,
  gateway: GATEWAY,
  competitions: COMPETITIONS,
};

export type AuditTopic = keyof typeof BY_TOPIC;
export type AuditAction = { [Topic in AuditTopic]: keyof (typeof BY_TOPIC)[Topic] }[AuditTopic];

export const AUDIT_TOPICS = Object.keys(BY_TOPIC) as [AuditTopic, ...AuditTopic[]];

export const WORDINGS: ReadonlyMap<string, Wording> = new Map(
  Object.values(BY_TOPIC).flatMap((wordings) => Object.entries<Wording>(wordings)),
);

export function actionsOf(topic: AuditTopic): string[] {
  return Object.keys(BY_TOPIC[topic]);
}
