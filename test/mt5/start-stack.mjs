/** Nothing here needs Vitest, so the benchmark can use it too. */
import { accountClient, bodyOf } from '../support/client.mjs';
import { eventually } from '../support/eventually.mjs';
import { makeScratch } from '../support/scratch.mjs';
import { startStack } from '../support/stack.mjs';
import { makeStandIn } from './stand-in/index.mjs';

const BROKER_CONTROLS = ['setPrice', 'releasePrice', 'inject', 'clearFaults', 'sends'];

/** Takes the options of `startStack`. Hosts from `stack.addHost()` share the stand-in. */
export async function startMt5Stack({ hostEnv, ...options } = {}) {
  const scratch = makeScratch();
  const standIn = makeStandIn(scratch.path);
  const stopStandIn = () => standIn.stop().finally(scratch.remove);
  const stack = await startStack({ ...options, hostEnv: { ...standIn.env, MT5_START_GAP_MS: 0, ...hostEnv } }).catch(
    async (error) => {
      await stopStandIn();
      throw error;
    },
  );

  /** The account client of `id`, whose paper controls go to `broker`. */
  function mt5Client(id, broker) {
    const client = accountClient(stack.url, stack.key, id);
    const status = () => bodyOf(client.get('/status'));
    return {
      ...client,
      ...Object.fromEntries(BROKER_CONTROLS.map((name) => [name, broker[name]])),
      broker,
      status,
      /** Resolves with the status once it is `wanted`, or has `wanted` among its causes. */
      until: (wanted, patience) =>
        eventually(async () => {
          const now = await status();
          if (now.status === wanted || now.causes?.includes(wanted)) return now;
          throw new Error(`Not ${wanted}: ${JSON.stringify(now)}`);
        }, patience),
    };
  }

  /** Adds a broker's account to the gateway, and does not wait for its terminal. `fields` go to POST /v1/accounts. */
  async function connect(broker, fields) {
    const { id } = await bodyOf(stack.api.post('/v1/accounts', { driver: 'mt5', ...broker.credentials, ...fields }));
    return mt5Client(id, broker);
  }

  /** A connected account at a new broker. `settings` go to `standIn.addAccount`. */
  async function mt5Account(settings, fields) {
    const account = await connect(standIn.addAccount(settings), fields);
    await account.until('connected', { timeoutMs: 60_000 });
    return account;
  }

  const stopStack = stack.stop.bind(stack);
  // Hosts go first, or they would launch the terminals again.
  const stop = () => stopStack().finally(stopStandIn);
  return Object.assign(stack, { standIn, mt5Client, connect, mt5Account, stop });
}
