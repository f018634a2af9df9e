import { Controller } from '@nestjs/common';
import { MANAGE_ACCOUNT, READ_ACCOUNT, type AccountCall } from '../../accounts/account-call.js';
import { Called, Endpoint } from '../../platform/api/endpoint.js';
import { OwnedView } from './lane.views.js';
import { ReleaseOwned, ReleasedView } from './owned.dto.js';
import { OwnedService } from './owned.service.js';
import { LIST_OWNED, RELEASE_OWNED } from './owned.tools.js';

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
}
