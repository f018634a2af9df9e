import { Controller } from '@nestjs/common';
import { Answer } from '../../platform/api/answer.js';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { LinkRedemptionService } from './link-redemption.service.js';
import { Credentials, Done, LinkToken, LinkUse, LinkView } from './people.dto.js';
import { SessionsService } from './sessions.service.js';
import { SignInService } from './sign-in.service.js';

const SIGN_IN_ERRORS = ['wrong_password', 'code_required', 'wrong_code', 'engine_busy'] as const;

/** Signing in and out. Before a sign-in, `caller.id` is the IP address. */
@Controller()
export class SessionController {
  constructor(
    private readonly signIn: SignInService,
    private readonly sessions: SessionsService,
    private readonly redemption: LinkRedemptionService,
  ) {}

  @Endpoint({
    route: 'POST /v1/session',
    manual: { name: 'sign_in', title: 'Sign in', description: "Sets the dashboard's cookie, for 30 days." },
    access: 'visitor',
    input: Credentials,
    output: Done,
    errors: SIGN_IN_ERRORS,
  })
  async begin(@Called() { caller, input }: Call<undefined, Credentials>) {
    return this.signedIn((await this.signIn.recognise(input, caller.id)).id, caller.id);
  }

  @Endpoint({
    route: 'DELETE /v1/session',
    manual: { name: 'sign_out', title: 'Sign out', description: 'Ends this session.' },
    access: 'signed_in',
    output: Done,
  })
  async end(@Called() { caller }: Call) {
    await this.sessions.end(caller);
    return new Answer(200, { message: 'Signed out.' }, { session: null });
  }

  @Endpoint({
    route: 'POST /v1/links/read',
    manual: { name: 'read_link', title: 'Read a one-time link', description: 'What it is for. It stays usable.' },
    access: 'visitor',
    input: LinkToken,
    output: LinkView,
    errors: ['no_such_link'],
  })
  readLink(@Called() { input }: Call<undefined, LinkToken>) {
    return this.redemption.describe(input.token);
  }

  @Endpoint({
    route: 'POST /v1/links/use',
    manual: {
      name: 'use_link',
      title: 'Use a one-time link',
      description: 'Sets a password or accepts an invitation, and signs the person in.',
    },
    access: 'visitor',
    input: LinkUse,
    output: Done,
    errors: ['no_such_link', 'already_exists', ...SIGN_IN_ERRORS],
  })
  async useLink(@Called() { caller, input }: Call<undefined, LinkUse>) {
    return this.signedIn(await this.redemption.use(input, caller.id), caller.id);
  }

  private async signedIn(user: string, address: string) {
    return new Answer(200, { message: 'Signed in.' }, { session: await this.sessions.begin(user, address) });
  }
}
