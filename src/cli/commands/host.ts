import { join, resolve } from 'node:path';
import { createLog } from '../../platform/log.js';
import { formatPairing } from '../../protocol/pairing.js';
import { Lifetime } from '../runtime/lifetime.js';
import type { OutputOptions } from '../runtime/output.js';
import { loadSettings } from '../runtime/settings.js';

export interface HostFlags extends OutputOptions {
  dir?: string;
}

export async function host({ dir, json }: HostFlags): Promise<void> {
  const settings = loadSettings();
  const log = await createLog(settings.LOG_LEVEL);
  const { startHost } = await import('../../host/main/host.js');

  await Lifetime.run(log, async (lifetime) => {
    // As the child of `fillgate up`, it ends when its parent does, however that went.
    process.once('disconnect', () => lifetime.end());
    if (process.send && !process.connected) return;

    const running = await startHost({
      dataDir: resolve(dir ?? join(settings.DATA_DIR, 'host')),
      bind: settings.HOST_BIND,
      port: settings.HOST_PORT,
      publicAddress: settings.HOST_ADDRESS,
      paperSeed: settings.PAPER_SEED,
      log,
    });
    lifetime.atEnd(() => running.close());

    const pairing = formatPairing(running.pairing);
    if (process.send) process.send(running.pairing);
    else if (json) process.stdout.write(`${JSON.stringify({ pairing })}\n`);
    else
      process.stderr.write(
        `\nOn the gateway's machine, run this. Keep it as secret as a password:\n\n  fillgate hosts add '${pairing}' --name NAME\n\n`,
      );
    await lifetime.ended();
  });
}
