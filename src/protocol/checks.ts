import type { Check } from './methods.js';

export const ok = (name: string, detail: string): Check => ({ name, outcome: 'ok', detail });
export const warning = (name: string, detail: string, fix: string): Check => ({
  name,
  outcome: 'warning',
  detail,
  fix,
});
export const failed = (name: string, detail: string, fix: string): Check => ({ name, outcome: 'failed', detail, fix });
