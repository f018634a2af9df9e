import type { Manual } from '../../platform/api/endpoint.js';

export const TEST_HOOK: Manual = {
  name: 'test_hook',
  title: 'Dry-run an alert',
  description:
    'Works out what a message would do on each target, and trades nothing. Replace every {{placeholder}} first, ' +
    '{{timenow}} with the UTC time now. 200 is no pass: read `state`, and that of each of `deliveries`.',
  tool: { mark: 'read-only', toolsets: ['hooks'] },
};

export const RESEND_ALERT: Manual = {
  name: 'resend_alert',
  title: 'Send an alert again',
  description:
    'Sends an earlier alert again at the prices of now: live trades. Only to targets where it traded nothing. It ' +
    'answers before trading: read the new alert with get_hook_alert.',
  tool: { mark: 'destructive', toolsets: ['hooks'] },
};
