import { createServer, IncomingMessage, ServerResponse } from 'node:http';
import { ExpressAdapter } from '@nestjs/platform-express';
import type { Express } from 'express';
import { asksForStream } from '../../stream/stream-server.js';

/** A request that has not arrived whole in 30 s is answered 408. Node would keep its socket for five minutes. */
const SLOW_SENDERS = { requestTimeout: 30_000, connectionsCheckingInterval: 5000 };

/**
 * Once a server listens for upgrades, Node hands it every request that offers one, with the body unread. But curl and
 * Java offer HTTP/2 on ordinary calls. Node decides by a request's `upgrade`, so here only the stream's has it set.
 * The server's `shouldUpgradeCallback` does the same, but Node 20 lacks it.
 */
const ONLY_THE_STREAM_UPGRADES: PropertyDescriptor & ThisType<IncomingMessage & { offersUpgrade: boolean | null }> = {
  get(): boolean {
    // Node ends a CONNECT by the same flag.
    return this.offersUpgrade === true && (this.method === 'CONNECT' || asksForStream(this));
  },
  set(offered: boolean | null) {
    this.offersUpgrade = offered;
  },
};

/** Express, on a server that declines every upgrade but the stream's and serves the request as it is. */
export class HttpAdapter extends ExpressAdapter {
  override initHttpServer(): void {
    const app = this.getInstance<Express>();
    // Express changes the prototype of each request and response to its own, and V8 then runs all code that touches
    // them unoptimised. These two classes have Express's prototypes from the start, so there is nothing to change.
    class AppRequest extends IncomingMessage {}
    class AppResponse extends ServerResponse<AppRequest> {}
    app.request = Object.setPrototypeOf(AppRequest.prototype, app.request) as Express['request'];
    app.response = Object.setPrototypeOf(AppResponse.prototype, app.response) as Express['response'];
    Object.defineProperty(AppRequest.prototype, 'upgrade', ONLY_THE_STREAM_UPGRADES);
    this.setHttpServer(
      createServer({ IncomingMessage: AppRequest, ServerResponse: AppResponse, ...SLOW_SENDERS }, app),
    );
  }
}
