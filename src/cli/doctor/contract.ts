/** The terminal contract: what every driver and broker must do, tried through the endpoints that callers use. */
import { VERSION } from '../../platform/version.js';
import { failed, ok, warning } from '../../protocol/checks.js';
import type { Check } from '../../protocol/methods.js';
import { reachAccount } from '../accounts/find.js';
import { explain } from '../runtime/explain.js';
import type { Operator } from '../runtime/operator.js';
import { tell } from '../runtime/output.js';
import { CLEAN_UP } from './clean-up.js';
import { READING_STEPS } from './reading-steps.js';
import { TRADING_STEPS } from './trading-steps.js';
import { ContractViolation, ContractRun, type ContractStep } from './contract-run.js';

const REPORT_IT = 'Read `fillgate accounts logs`. If the cause is not there, send this report with a bug report.';
/** The findings of a host that give versions. Its others name folders, and so perhaps a person. */
const VERSIONED = ['Python', 'MetaTrader5 package', 'numpy', 'Wine'];

interface ContractReport {
  passed: boolean;
  checks: Check[];
  not_run: string[];
  /** Versions and the broker's traits. It holds no login, balance, address or secret. */
  about: Record<string, string | number | boolean | null | undefined>;
}

/** It ends at the first failure or at Ctrl-C, though never in the middle of a trade, and then cleans up. */
export async function runContract(
  operator: Operator,
  named: string,
  asked: ContractRun['asked'],
): Promise<ContractReport> {
  const doctor = new ContractRun(operator, await reachAccount(operator, named), asked);
  const checks: Check[] = [];
  const notRun: string[] = [];
  let traded = false;
  const passing = () => checks.every(({ outcome }) => outcome !== 'failed');
  operator.signal.addEventListener('abort', () => tell('Finishing this step, then cleaning up.'));

  for (const step of [...READING_STEPS, ...(asked.trade ? TRADING_STEPS : [])]) {
    if (step.only && step.only !== (doctor.isHedging ? 'hedging' : 'netting')) continue;
    if (!passing()) notRun.push(step.name);
    else if (operator.signal.aborted) checks.push(failed(step.name, 'Interrupted.', 'Run it again.'));
    else {
      traded ||= TRADING_STEPS.includes(step);
      checks.push(await attempt(step, doctor));
    }
  }
  if (traded) checks.push(await attempt(CLEAN_UP, doctor));
  return { passed: passing(), checks, not_run: notRun, about: await describe(doctor) };
}

async function attempt(step: ContractStep, doctor: ContractRun): Promise<Check> {
  tell(`Trying: ${step.name}`);
  try {
    const seen = await step.run(doctor);
    return typeof seen === 'string' ? ok(step.name, seen) : warning(step.name, seen.detail, seen.fix);
  } catch (error) {
    return failed(step.name, explain(error), (error instanceof ContractViolation ? error.fix : undefined) ?? REPORT_IT);
  }
}

async function describe({ operator, account, broker, chosen }: ContractRun): Promise<ContractReport['about']> {
  // The report matters most when something is down, so it does without what cannot be had.
  const hosts = await operator.call('list_hosts').catch(() => []);
  const host = hosts.find(({ name }) => name === account.host);
  const checkup =
    account.driver === 'mt5'
      ? await operator.call('check_host', { host: account.host }).catch(() => undefined)
      : undefined;
  const versions = (checkup?.checks ?? []).flatMap(({ name, detail }) => {
    const version = /^(?:Python |Version |wine-)(\d+(?:\.\d+)+)/.exec(detail)?.[1];
    return version && VERSIONED.includes(name) ? `${name} ${version}` : [];
  });
  return {
    gateway: `Fillgate ${VERSION}, Node ${process.versions.node}, ${process.platform}`,
    host: host?.version && `Fillgate ${host.version}, ${host.platform ?? '?'}`,
    host_software: versions.join(', '),
    driver: account.driver,
    company: broker?.company,
    server: account.server,
    trade_mode: broker?.trade_mode,
    margin_mode: broker?.margin_mode,
    fifo_close: broker?.fifo_close,
    currency: broker?.currency,
    leverage: broker?.leverage,
    symbol: chosen?.name,
    execution: chosen?.execution,
    filling_modes: chosen?.filling_modes.join(', '),
    order_types: chosen?.order_types.join(', '),
    digits: chosen?.digits,
    volume_min: chosen?.volume_min,
    stops_level: chosen?.stops_level,
    freeze_level: chosen?.freeze_level,
  };
}
