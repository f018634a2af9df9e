import type { Manual } from '../../platform/api/endpoint.js';

export const TEST_HOOK: Manual = {
  name: 'test_hook',
  title: 'Dry-run an alert',
  description:
    "Works out what a message would do on each of the hook's targets, and trades nothing. Replace every " +
    '{{placeholder}} first, {{timenow}} with the current UTC time. 200 does not mean that it passed: `state` is ' +
    '`refused` if the message is, and otherwise each of `deliveries` has its own `state`, `reason` and `trace`.',
  tool: { mark: 'read-only' },
};

export const RESEND_ALERT: Manual = {
  name: 'resend_alert',
  title: 'Send an alert again',
  description:
    'Sends an earlier alert again as a new one, at the prices of now: these are live trades. Only to targets where it ' +
    'traded nothing, in any earlier resend too; naming another refuses the whole call. It answers before anything ' +
    "is traded: read the new alert's outcome with get_hook_alert.",
  tool: { mark: 'destructive' },
};
