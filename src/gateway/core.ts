import 'reflect-metadata';
import type { INestApplicationContext, LoggerService } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { Config } from '../platform/config.js';
import { migrate } from '../platform/database/data-source.js';
import { Database } from '../platform/database/database.js';
import type { Log } from '../platform/log.js';
import { ENTITIES } from './entities.js';
import { GatewayModule } from './gateway.module.js';

/** The gateway's services, running. */
export interface Core {
  services: INestApplicationContext;
  close(): Promise<void>;
}

export async function openDatabase({ DATABASE_URL }: Config, log: Log): Promise<Database> {
  for (const migration of await migrate(DATABASE_URL)) log.info({ migration }, 'Migrated the database');
  return Database.open(DATABASE_URL, ENTITIES);
}

/** The services without a server, for a CLI command. */
export async function openCore(config: Config, log: Log, opened?: Database): Promise<Core> {
  const database = opened ?? (await openDatabase(config, log));
  const services = await NestFactory.createApplicationContext(
    GatewayModule.forRoot(config, log, database),
    nestOptions(log),
  );
  return { services, close: () => services.close().finally(() => database.close()) };
}

export function nestOptions(log: Log): { logger: LoggerService; abortOnError: false } {
  const logger: LoggerService = {
    log: (message) => log.debug(String(message)),
    warn: (message) => log.warn(String(message)),
    error: (err: unknown) => log.error({ err }, 'Nest reported an error'),
  };
  return { logger, abortOnError: false };
}
