import { userInfo } from 'node:os';
import type { INestApplicationContext } from '@nestjs/common';
import { NewWorkspace } from '../../access/access.dto.js';
import { Door } from '../../access/door.js';
import { WorkspacesService } from '../../access/workspaces.service.js';
import { openCore } from '../../gateway/core.js';
import { Endpoints } from '../../platform/api/endpoints.js';
import { validate } from '../../platform/api/validate.js';
import { createLog } from '../../platform/log.js';
import type { Principal } from '../../platform/principal.js';
import { findServers } from './data-folder.js';
import { Lifetime } from './lifetime.js';
import { findSecretKey, loadSettings } from './settings.js';

const MAX_LOGIN_LENGTH = 64;

/** The person at the command line, who goes through the same door as every other caller. */
export class Operator {
  private constructor(
    readonly services: INestApplicationContext,
    readonly principal: Principal,
  ) {}

  static async on(services: INestApplicationContext): Promise<Operator> {
    const login = (process.env.SUDO_USER ?? userInfo().username).slice(0, MAX_LOGIN_LENGTH);
    return new Operator(services, await services.get(WorkspacesService).cliPrincipal(login));
  }

  /** Opens the gateway's services for the length of one command. */
  static async run(command: (operator: Operator) => Promise<void>): Promise<void> {
    const settings = loadSettings();
    const SECRET_KEY = findSecretKey(settings);
    const log = await createLog('error', process.stderr);
    await Lifetime.run(log, async (lifetime) => {
      const core = await openCore(
        { ...settings, ...(await findServers(settings, lifetime, log)), SECRET_KEY, roles: [] },
        log,
      );
      lifetime.atEnd(() => core.close());
      const interrupted = lifetime.ended().then(() => Promise.reject(new Error('Interrupted.')));
      await Promise.race([command(await Operator.on(core.services)), interrupted]);
    });
  }

  /** Only the command line can: no credential reaches beyond its own workspaces. */
  async createWorkspace(name: string, owner: string): Promise<{ id: string; name: string }> {
    const asked = validate(NewWorkspace, { name, owner });
    const made = await this.services.get(WorkspacesService).create(this.principal, asked.name, asked.owner);
    return { id: made.id, name: made.name };
  }

  /** Calls an endpoint by its name, and returns the body. `Body` is the type of that endpoint's `output`. */
  async call<Body>(name: string, fields: Record<string, unknown> = {}): Promise<Body> {
    const endpoint = this.services
      .get(Endpoints)
      .all()
      .find(({ spec }) => spec.manual.name === name);
    if (!endpoint) throw new Error(`There is no endpoint ${name}.`);
    return (await this.services.get(Door).call(endpoint, { caller: this.principal, via: 'cli', fields })).body as Body;
  }
}
