/** The numbers that a new hook starts with. The dashboard saves them for a field that is emptied. */
export const HOOK_DEFAULTS = { maxAgeS: 30, quota: 120, repeatWindowS: 20 } as const;
