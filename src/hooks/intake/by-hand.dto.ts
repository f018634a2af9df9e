import { z } from 'zod';
import { keyed } from '../../orders/requests/trade-fields.js';
import { AlertView, OneAlert } from '../log/alerts.dto.js';
import { targetName } from '../setup/targets.dto.js';

const MAX_RESEND_TARGETS = 20;

export const TestAlert = z.object({
  message: z
    .union([z.string(), z.record(z.string(), z.unknown())], {
      error: (issue) => (issue.input === undefined ? 'is required' : "must be the alert's text, or a JSON object"),
    })
    .describe('The message as TradingView would send it: real values in place of every {{placeholder}}.'),
});
export type TestAlert = z.infer<typeof TestAlert>;

export const Resend = OneAlert.extend({
  accounts: z.array(targetName).min(1).max(MAX_RESEND_TARGETS).describe('The targets to send it to.'),
  idempotency_key: keyed.idempotency_key.describe(
    'New for each resend. For 7 days, a repeat with it answers the first.',
  ),
});
export type Resend = z.infer<typeof Resend>;

export const ResentAlert = AlertView.extend({
  replayed: z.boolean().describe('The key was known, so nothing new was sent.'),
}).meta({ id: 'ResentAlert' });
export type ResentAlert = z.infer<typeof ResentAlert>;
