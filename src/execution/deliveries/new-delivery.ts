import { newId } from '../../platform/ids.js';
import { onlyEnters, type Message } from '../instructions/instruction.js';
import type { Target } from '../instructions/settings.js';
import type { Job } from '../planning/job.js';
import { verdict } from '../planning/reasons.js';
import { scopeOf } from '../instructions/scope.js';
import type { Delivery, Work } from './delivery.entity.js';
import { NO_PROGRESS } from './progress.js';

const DISABLED = verdict('target_disabled', 'This target is disabled, so nothing is opened on it. Exits still apply.');

export function newDelivery(alert: Omit<Job, 'settings'>, { account, enabled, settings }: Target): Delivery {
  const job: Job = { ...alert, settings, ...(!enabled && { barred: DISABLED }) };
  const createdAt = new Date(job.firing.receivedMs);
  const { signalPrice } = job.message;
  const trace = signalPrice ? [{ at: createdAt.toISOString(), text: `The signal's price is ${signalPrice}.` }] : [];
  const refusal = onlyEnters(job.message) ? job.barred : undefined;
  return {
    id: newId('dlv'),
    alertId: job.firing.alert,
    hookId: job.hook,
    accountId: account,
    job,
    progress: NO_PROGRESS,
    trace,
    version: 0,
    createdAt,
    enterBy: new Date(job.enterByMs),
    phase: job.dry ? 'dry' : firstPhase(job.message),
    holds: 'account',
    ...scopeOf(job.message),
    ...(refusal
      ? { state: 'refused', ...refusal, dueAt: null, finishedAt: createdAt }
      : { state: 'queued', reason: null, message: null, dueAt: createdAt, finishedAt: null }),
  };
}

export function firstPhase(message: Message): Work {
  if (message.action === 'kill_switch') return 'kill';
  if (message.action === 'modify') return 'modify';
  return onlyEnters(message) ? 'entry' : 'exit';
}
