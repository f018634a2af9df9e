import type { Manual } from '../../platform/api/endpoint.js';

export const LIST_OWNED: Manual = {
  name: 'list_owned',
  title: 'What hooks own on an account',
  description:
    "The positions and pending orders that hooks' alerts opened, by lane (hook, tag, symbol), with their managed " +
    'stops: trailing and break-even in pips, and ladders. An alert touches only what its own lane owns.',
  tool: { mark: 'read-only', toolsets: ['hooks'] },
};

export const RELEASE_OWNED: Manual = {
  name: 'release_owned',
  title: 'Release a lane',
  description:
    "Makes a lane's positions and orders nobody's. They stay open with their stop and take-profit, but no alert " +
    'closes them any more, and their trailing, break-even and ladder end. It cannot be undone.',
  tool: { mark: 'destructive', toolsets: ['hooks'] },
};

export const RELEASE_MANAGED_STOPS: Manual = {
  name: 'release_managed_stops',
  title: "Release a position's managed stops",
  description:
    "Ends a position's trailing stop, break-even and ladder, also if its hook is deleted. It keeps the stop and " +
    "take-profit that it has now, and its hook's alerts can still close it.",
  tool: { mark: 'destructive', toolsets: ['hooks'] },
};
