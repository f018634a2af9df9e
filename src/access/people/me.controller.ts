import { Controller, Inject } from '@nestjs/common';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { Endpoints } from '../../platform/api/endpoints.js';
import { Config } from '../../platform/config.js';
import { resourceOf } from '../oauth/resource.js';
import { WorkspacesService } from '../workspaces.service.js';
import { Done, FirstCode, MeView, OwnPassword, PasswordChange, TotpOffer, userView } from './people.dto.js';
import { SecondFactor } from './second-factor.js';
import { SignInService } from './sign-in.service.js';

const WITH_PASSWORD = { access: 'signed_in', errors: ['wrong_password', 'engine_busy'] } as const;

/** A signed-in person's own settings. */
@Controller()
export class MeController {
  constructor(
    private readonly signIn: SignInService,
    private readonly secondFactor: SecondFactor,
    private readonly workspaces: WorkspacesService,
    private readonly endpoints: Endpoints,
    @Inject(Config) private readonly config: Config,
  ) {}

  @Endpoint({
    route: 'GET /v1/me',
    manual: { name: 'get_me', title: 'Who is signed in', description: 'The person and their workspaces.' },
    access: 'signed_in',
    output: MeView,
  })
  async get(@Called() { caller }: Call) {
    return {
      ...userView(await this.signIn.userOf(caller)),
      workspaces: await this.workspaces.of(caller),
      mcp_url: resourceOf(this.config),
      scopes: this.endpoints.scopes(),
    };
  }

  @Endpoint({
    route: 'PUT /v1/me/password',
    manual: { name: 'change_password', title: 'Change the password', description: 'Every other session ends.' },
    ...WITH_PASSWORD,
    input: PasswordChange,
    output: Done,
  })
  async changePassword(@Called() { caller, input }: Call<undefined, PasswordChange>) {
    await this.signIn.changePassword(caller, input.password, input.new_password);
    return { message: 'The password is changed, and every other session has ended.' };
  }

  @Endpoint({
    route: 'POST /v1/me/totp',
    manual: { name: 'offer_totp', title: 'Set up codes', description: 'A secret for an authenticator app.' },
    ...WITH_PASSWORD,
    input: OwnPassword,
    output: TotpOffer,
    errors: [...WITH_PASSWORD.errors, 'already_exists'],
  })
  async offerTotp(@Called() { caller, input }: Call<undefined, OwnPassword>) {
    await this.signIn.confirm(caller, input.password);
    return this.secondFactor.offer(await this.signIn.userOf(caller));
  }

  @Endpoint({
    route: 'POST /v1/me/totp/on',
    manual: { name: 'turn_totp_on', title: 'Turn codes on', description: 'With a code from the secret just offered.' },
    access: 'signed_in',
    input: FirstCode,
    output: Done,
    errors: ['wrong_code'],
  })
  async turnTotpOn(@Called() { caller, input }: Call<undefined, FirstCode>) {
    await this.secondFactor.turnOn(caller, await this.signIn.userOf(caller), input.code);
    return { message: 'Signing in now takes a code.' };
  }

  @Endpoint({
    route: 'POST /v1/me/totp/off',
    manual: { name: 'turn_totp_off', title: 'Turn codes off', description: 'The password alone signs in again.' },
    ...WITH_PASSWORD,
    input: OwnPassword,
    output: Done,
  })
  async turnTotpOff(@Called() { caller, input }: Call<undefined, OwnPassword>) {
    await this.signIn.confirm(caller, input.password);
    await this.secondFactor.turnOff(caller, await this.signIn.userOf(caller));
    return { message: 'Signing in takes no code any more.' };
  }
}
