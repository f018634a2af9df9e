/** A source of trades that is no hook. It imports nothing from hooks: all that it needs is in execution. */
import { Injectable, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { pino } from 'pino';
import { expect, it } from 'vitest';
import { AccountsService } from '../../dist/accounts/accounts.service.js';
import { DELIVERY_FINISHED } from '../../dist/execution/deliveries/delivery-events.js';
import { newDelivery } from '../../dist/execution/deliveries/new-delivery.js';
import { ExecutionModule } from '../../dist/execution/execution.module.js';
import { ExecutionService } from '../../dist/execution/execution.service.js';
import { LooksUpOwner } from '../../dist/execution/instructions/owner.js';
import { nestOptions, openDatabase } from '../../dist/gateway/core.js';
import { GatewayModule } from '../../dist/gateway/gateway.module.js';
import { Events } from '../../dist/platform/events.js';
import { newId } from '../../dist/platform/ids.js';
import { parseSettings } from '../../dist/platform/settings/settings.js';
import { Clock, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';

const OWNER = { kind: 'system', id: 'robot', source: 'rest' };
const WORDING = { owner: 'robot', instruction: 'signal', calledOff: 'The robot has been switched off.', advice: {} };

@Injectable()
class Robot {
  isOn = true;
  private readonly finished = new Map();

  constructor(
    private readonly execution: ExecutionService,
    events: Events,
  ) {
    events.on(DELIVERY_FINISHED, ({ delivery }) => this.finished.set(delivery.id, delivery));
  }

  @LooksUpOwner({ kind: 'system', wording: WORDING })
  async lookUp() {
    return { name: 'Robot', workspaceId: stack.workspace, mayEnter: this.isOn, notify: true };
  }

  async submit(account, instruction) {
    const firing = { id: newId('req'), receivedMs: Clock.nowMs() };
    const delivery = newDelivery(account.id, {
      owner: OWNER,
      instruction,
      firing,
      settings: {},
      enterByMs: Clock.nowMs() + 60_000,
    });
    await this.execution.submit([delivery]);
    return delivery;
  }

  outcome({ id }) {
    return eventually(() => this.finished.get(id) ?? expect.unreachable('The delivery is not finished.'));
  }

  async run(account, instruction) {
    return this.outcome(await this.submit(account, instruction));
  }
}

@Module({ imports: [ExecutionModule], providers: [Robot] })
class RobotModule {}

// The stack's own gateway only takes the test's calls.
const stack = await useSimulatedStack({ workers: 1 });
await stack.workers[0].stop();
const worker = await stack.time.during(startRobotWorker());
const robot = worker.get(Robot);

async function startRobotWorker() {
  const settings = parseSettings(
    Object.fromEntries(Object.entries(stack.env).map(([name, value]) => [name, String(value)])),
  );
  const [config, log] = [{ ...settings, roles: ['worker'] }, pino({ level: 'error' })];
  const database = await openDatabase(config, log);
  const root = { module: RobotModule, imports: [GatewayModule.forRoot(config, log, database)] };
  const services = await NestFactory.createApplicationContext(root, nestOptions(log));
  stack.atStop(() => stack.time.during(services.close().finally(() => database.close())));
  return services;
}

const BUY = { action: 'open', symbol: 'EURUSD', side: 'buy', size: { kind: 'lots', value: 1 } };
const CLOSE = { action: 'close', symbol: 'EURUSD' };
const untilPositions = (account, shape) =>
  eventually(async () => expect(await account.positions()).toMatchObject(shape));
const untilNoPlan = ({ id }) =>
  eventually(async () =>
    expect(await stack.sql('SELECT target FROM exit_plans WHERE account_id = ?', [id])).toEqual([]),
  );

it.each(['hedging', 'netting'])('opens a managed position and closes it, on a %s account', async (margin_mode) => {
  const account = await stack.paperAccount({ margin_mode });
  const managed = { tp: [{ unit: 'pips', value: 20, part: 40 }], trailing: { distance: 30 } };
  const opened = await robot.run(account, { ...BUY, ...managed });
  expect(opened).toMatchObject({ state: 'done', owner: OWNER });
  expect(await bodyOf(account.get(`/requests/${opened.requests[0]}`))).toMatchObject({ source: 'rest' });

  await account.setPrice('EURUSD', 1.1021, 1.1022);
  await untilPositions(account, [{ volume: 0.6, sl: 1.0991 }]);
  await account.manual({ action: 'open', symbol: 'EURUSD', type: 'buy', volume: 0.2 });
  expect(await robot.run(account, CLOSE)).toMatchObject({ state: 'done' });
  expect(await account.positions()).toMatchObject([{ volume: 0.2 }]);
  await untilNoPlan(account);
});

it('is asked again about an entry that had to wait, and is answered in its own words', async () => {
  const account = await stack.paperAccount();
  await account.inject('link_down');
  const entry = await robot.submit(account, BUY);
  robot.isOn = false;
  expect(await robot.outcome(entry)).toMatchObject({ state: 'refused', message: WORDING.calledOff });
  robot.isOn = true;
  await account.clearFaults();

  expect((await robot.run(account, { action: 'close_all' })).message).toBe(
    'The robot holds nothing that it applies to.',
  );
  expect(await account.sends()).toBe(0);
});

it('attaches an exit plan to a trade that was made by hand, which ends with the position', async () => {
  const account = await stack.paperAccount();
  await account.manual({ action: 'open', symbol: 'EURUSD', type: 'buy', volume: 1 });
  const accounts = worker.get(AccountsService);
  const [position] = await stack.time.during(
    accounts.find(account.id).then((found) => accounts.terminalOf(found).call('positions', {})),
  );
  const rules = { breakEven: { trigger: 10, offset: 1 }, ladder: { id: 'first', rungs: [{ price: 1.102, part: 50 }] } };
  await worker.get(ExecutionService).attachExitPlan(account.id, position, { owner: OWNER, rules, pipSize: 0.0001 });

  await account.setPrice('EURUSD', 1.102, 1.1021);
  await untilPositions(account, [{ volume: 0.5, sl: 1.1002 }]);
  await account.setPrice('EURUSD', 1.1, 1.1001);
  await untilPositions(account, []);
  await untilNoPlan(account);
  expect(await account.sends()).toBe(2);
});
