import { Controller } from '@nestjs/common';
import { MANAGE_ACCOUNT, READ_ACCOUNT, TERMINAL_ERRORS, type AccountCall } from '../../accounts/account-call.js';
import { Called, Endpoint } from '../../platform/api/endpoint.js';
import { wireTicket } from '../../platform/api/fields.js';
import { OwnedView } from './lane.views.js';
import { ReleaseOwned, ReleaseStops, ReleasedStopsView, ReleasedView } from './owned.dto.js';
import { OwnedService } from './owned.service.js';
import { LIST_OWNED, RELEASE_MANAGED_STOPS, RELEASE_OWNED } from './owned.tools.js';

@Controller()
export class OwnedController {
  constructor(private readonly owned: OwnedService) {}

  @Endpoint({ route: 'GET /v1/accounts/:account/owned', manual: LIST_OWNED, access: READ_ACCOUNT, output: OwnedView })
  list(@Called() { subject: account }: AccountCall) {
    return this.owned.on(account);
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/owned/release',
    manual: RELEASE_OWNED,
    // It ends the lane's exits and managed stops.
    access: { ...MANAGE_ACCOUNT, also: 'trade', only: 'unbounded' },
    input: ReleaseOwned,
    output: ReleasedView,
    errors: ['no_such_lane'],
  })
  async release(@Called() { caller, subject: account, input }: AccountCall<ReleaseOwned>) {
    const released = await this.owned.release(caller, account, input);
    return { released, message: 'Its positions and orders stay at the broker, and no alert touches them any more.' };
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/owned/release-stops',
    manual: RELEASE_MANAGED_STOPS,
    // It takes protection away.
    access: { ...MANAGE_ACCOUNT, also: 'trade', only: 'unbounded' },
    input: ReleaseStops,
    output: ReleasedStopsView,
    errors: [...TERMINAL_ERRORS, 'no_managed_stops'],
  })
  async releaseStops(@Called() { caller, subject: account, input }: AccountCall<ReleaseStops>) {
    await this.owned.releaseStops(caller, account, input.position);
    const message = 'Its managed stops are released. The stop loss and take profit at the broker stay as they are.';
    return { position: wireTicket(input.position), message };
  }
}
