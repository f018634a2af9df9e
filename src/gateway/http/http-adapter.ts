import { createServer, IncomingMessage, type RequestListener } from 'node:http';
import { ExpressAdapter } from '@nestjs/platform-express';
import { asksForStream } from '../../stream/stream-server.js';

/** A request that has not arrived whole in 30 s is answered 408. Node would keep its socket for five minutes. */
const SLOW_SENDERS = { requestTimeout: 30_000, connectionsCheckingInterval: 5000 };

/**
 * Once a server listens for upgrades, Node hands it every request that offers one, with the body unread. But curl and
 * Java offer HTTP/2 on ordinary calls. Node decides by a request's `upgrade`, so here only the stream's has it set.
 * The server's `shouldUpgradeCallback` does the same, but Node 20 lacks it.
 */
class Request extends IncomingMessage {
  declare private offersUpgrade: boolean | null;

  get upgrade(): boolean {
    // Node ends a CONNECT by the same flag.
    return this.offersUpgrade === true && (this.method === 'CONNECT' || asksForStream(this));
  }

  set upgrade(offered: boolean | null) {
    this.offersUpgrade = offered;
  }
}

/** Express, on a server that declines every upgrade but the stream's and serves the request as it is. */
export class HttpAdapter extends ExpressAdapter {
  override initHttpServer(): void {
    this.setHttpServer(
      createServer({ IncomingMessage: Request, ...SLOW_SENDERS }, this.getInstance<RequestListener>()),
    );
  }
}
