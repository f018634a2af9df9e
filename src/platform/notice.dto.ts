import { z } from 'zod';
import { CureView, FactsView } from './api/cure.dto.js';
import { IsoTime } from './api/fields.js';
import { cureOf, factsOf, titleOf } from './notice-wording.js';
import type { Notice } from './notice.entity.js';

export const NoticeFactsView = FactsView.extend({
  reason: z.string().optional().describe('Why, as a code.'),
  action: z.string().optional().describe('What the alert, trigger or copier asked for.'),
  tag: z.string().optional().describe('Of the lane that the alert was to close or change. Empty for the untagged one.'),
  trigger: z.string().optional(),
  ticket: z.string().optional().describe('Of the position or the pending order.'),
  filled_at: IsoTime.optional(),
}).meta({ id: 'NoticeFacts', description: 'What it is about.' });

export const NoticeView = z
  .object({
    id: z.string(),
    workspace: z.string(),
    account: z.string().nullable(),
    kind: z.string(),
    title: z.string(),
    message: z.string(),
    facts: NoticeFactsView,
    cure: CureView.nullable(),
    created_at: IsoTime,
  })
  .meta({ id: 'Notice' });
export type NoticeView = z.infer<typeof NoticeView>;

export function noticeView(notice: Notice): NoticeView {
  const { id, workspaceId, accountId, kind, message, createdAt } = notice;
  const facts = factsOf(notice);
  return {
    id,
    workspace: workspaceId,
    account: accountId,
    kind,
    title: titleOf(kind, facts),
    message,
    facts,
    cure: cureOf(kind, facts),
    created_at: createdAt.toISOString(),
  };
}
