import type { Manual } from '../../platform/api/endpoint.js';

const KEEP_IT = 'Whoever holds the URL can trade: give it only to the person.';
const IF_LOST = 'If the answer is lost, repeat only with the same retry_key, or use get_new_hook_url.';
const STAYS_OPEN = 'It closes nothing: read `stays_open`. Managed stops go on.';

export const LIST_HOOKS: Manual = {
  name: 'list_hooks',
  title: 'List hooks',
  description: 'The URLs that take TradingView alerts, each with its status, settings and targets. URLs are masked.',
  tool: { mark: 'read-only', toolsets: ['hooks'] },
};

export const GET_HOOK: Manual = {
  name: 'get_hook',
  title: 'Get a hook',
  description: 'One hook with its status, settings and targets. Its URL is masked.',
  tool: { mark: 'read-only', toolsets: ['hooks'] },
};

export const CREATE_HOOK: Manual = {
  name: 'create_hook',
  title: 'Create a hook',
  description:
    "Makes a URL for TradingView's webhook field. Each alert sent to it trades on every target account. Pass on any " +
    `\`warnings\`. ${KEEP_IT} ${IF_LOST} Next, build_alert_message writes the message and test_hook tries it.`,
  tool: { mark: 'changes', toolsets: ['hooks'], brief: ['targets'] },
};

export const UPDATE_HOOK: Manual = {
  name: 'update_hook',
  title: 'Change a hook',
  description:
    "Changes the hook's own settings, from the next alert on. Those left out stay; `units`, as in create_hook, is replaced whole.",
  tool: { mark: 'changes', toolsets: ['hooks'], brief: ['units'] },
};

export const PAUSE_HOOK: Manual = {
  name: 'pause_hook',
  title: 'Pause a hook',
  description: `From now on alerts are logged and not acted on, exits included. ${STAYS_OPEN}`,
  tool: { mark: 'changes', toolsets: ['hooks'] },
};

export const RESUME_HOOK: Manual = {
  name: 'resume_hook',
  title: 'Resume a hook',
  description:
    'New alerts trade again, after a pause or a halt. Those that came meanwhile never do. Only a person ends a suspension.',
  tool: { mark: 'changes', toolsets: ['hooks'] },
};

export const DELETE_HOOK: Manual = {
  name: 'delete_hook',
  title: 'Delete a hook',
  description: `Its URL stops working for good. Its log can still be read by its id. ${STAYS_OPEN}`,
  tool: { mark: 'destructive', toolsets: ['hooks'] },
};

export const ROTATE_HOOK_URL: Manual = {
  name: 'rotate_hook_url',
  title: "Replace a hook's URL",
  description: `The old URL stops at once, so every TradingView alert that uses it needs the new \`url\`. ${KEEP_IT} ${IF_LOST}`,
  tool: { mark: 'destructive', toolsets: ['hooks'] },
};

export const GET_NEW_HOOK_URL: Manual = {
  name: 'get_new_hook_url',
  title: 'Get the URL just made',
  description:
    'The URL that this credential made in the last 15 minutes. After a 409 (`superseded` or `expired`), tell the ' +
    'person and do not rotate.',
  tool: { mark: 'read-only', toolsets: ['hooks'] },
};

export const KEEP_HOOK_URL: Manual = {
  name: 'keep_hook_url',
  title: "Keep a suspended hook's URL",
  description: "A person's word that whoever knows the URL may go on using it. The hook opens positions again.",
};

export const REVEAL_HOOK_URL: Manual = {
  name: 'reveal_hook_url',
  title: "Reveal a hook's URL",
  description: 'The URL with its secret, for a person only. The audit log records each call.',
};

export const ADD_HOOK_TARGET: Manual = {
  name: 'add_hook_target',
  title: 'Add a target',
  description: "Makes one more account of the hook's workspace trade its alerts, from the next one on.",
  tool: { mark: 'changes', toolsets: ['hooks'] },
};

export const UPDATE_HOOK_TARGET: Manual = {
  name: 'update_hook_target',
  title: 'Change a target',
  description: 'Changes how one account trades the alerts. What is left out stays.',
  tool: { mark: 'changes', toolsets: ['hooks'], brief: ['settings'] },
};

export const REMOVE_HOOK_TARGET: Manual = {
  name: 'remove_hook_target',
  title: 'Remove a target',
  description: `The account gets no more of the hook's alerts, not even exits. ${STAYS_OPEN}`,
  tool: { mark: 'destructive', toolsets: ['hooks'] },
};
