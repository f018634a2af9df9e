import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR, NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { AccessModule } from '../access/access.module.js';
import { CALL_DEADLINE_MS } from '../access/endpoint-dispatcher.js';
import { Clock } from '../clock/clock.js';
import { Cluster } from '../platform/cluster.js';
import type { Config } from '../platform/config.js';
import { refuseCachedLogin } from '../platform/database/login.js';
import type { Log } from '../platform/log.js';
import { StreamServer } from '../stream/stream-server.js';
import { nestOptions, openDatabase, type Core } from './core.js';
import { GatewayModule } from './gateway.module.js';
import { AnswerInterceptor } from './http/answer.interceptor.js';
import { HttpAdapter } from './http/http-adapter.js';
import { useMiddleware } from './http/middleware.js';
import { RefusalFilter } from './http/refusal.filter.js';
import { RestGuard } from './http/rest.guard.js';

/** Alerts come in bursts, at the close of a bar. A connection that finds no room tries again only a second later. */
const BACKLOG = 4096;
const IDLE_SWEEP_MS = 50;
/** Longer than proxies and clients keep a connection, so that it is never closed under a request. */
const KEEP_ALIVE_MS = 75_000;
/**
 * Garbage is collected once the heap has doubled. On a machine with much memory V8 would wait until it is four times
 * what is in use, and most of the gateway's memory would be garbage.
 */
const HEAP_GROWTH = '--heap-growing-percent=100';

/** A worker listens too, for its health and metrics. */
@Module({
  imports: [AccessModule],
  providers: [
    { provide: APP_GUARD, useClass: RestGuard },
    { provide: APP_INTERCEPTOR, useClass: AnswerInterceptor },
    { provide: APP_FILTER, useClass: RefusalFilter },
  ],
})
class HttpModule {}

interface Gateway extends Core {
  /** Returns the address on which it can be reached from this machine. */
  listen(): Promise<string>;
}

/** Starts the background work of the process's roles. It takes calls only after `listen`. */
export async function startGateway(config: Config, log: Log): Promise<Gateway> {
  setFlagsFromString(HEAP_GROWTH);
  const database = await openDatabase(config, log);
  await refuseCachedLogin(config.DATABASE_URL, (sql) => database.query(sql)).catch(async (error: unknown) => {
    await database.close();
    throw error;
  });
  const root = { module: HttpModule, imports: [GatewayModule.forRoot(config, log, database)] };
  const options = { ...nestOptions(log), bodyParser: false };
  const app = await NestFactory.create<NestExpressApplication>(root, new HttpAdapter(), options);
  useMiddleware(app, config, log);
  await app
    .get(Cluster)
    .join()
    .catch(async (error: unknown) => {
      await app.close().finally(() => database.close());
      throw error;
    });
  await app.init();
  const server = Object.assign(app.getHttpServer(), { keepAliveTimeout: KEEP_ALIVE_MS });
  const endStreams = config.roles.includes('api') ? app.get(StreamServer).serveOn(server) : undefined;

  return {
    services: app,
    async listen() {
      server.listen({ port: config.PORT, host: config.BIND, backlog: BACKLOG });
      await once(server, 'listening');

      const { address, family, port } = server.address() as AddressInfo;
      const host =
        address === '0.0.0.0' || address === '::' ? '127.0.0.1' : family === 'IPv6' ? `[${address}]` : address;
      return `http://${host}:${port}`;
    },
    async close() {
      endStreams?.();
      // Calls first, while the workers that they are waiting for still run.
      await finishCalls(server);
      await app.close();
      await database.close();
    },
  };
}

async function finishCalls(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  server.prependListener('request', (_request, response) => response.setHeader('Connection', 'close'));
  const sweep = Clock.every(IDLE_SWEEP_MS, () => server.closeIdleConnections());
  await Clock.timeout(closed, { milliseconds: CALL_DEADLINE_MS, message: false });
  sweep.cancel();
  server.closeAllConnections();
}
