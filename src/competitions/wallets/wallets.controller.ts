import { Controller } from '@nestjs/common';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { Challenge, ChallengeWanted, Signed, WalletKey, WalletSession } from './wallets.dto.js';
import { WalletsService } from './wallets.service.js';

const REDEEMING = { access: 'anyone', input: Signed, errors: ['invalid_signature'] } as const;

@Controller()
export class WalletsController {
  constructor(private readonly wallets: WalletsService) {}

  @Endpoint({
    route: 'POST /v1/agent/challenge',
    manual: {
      name: 'get_wallet_challenge',
      title: 'A text for a wallet to sign',
      description: 'It works once, for 5 minutes.',
    },
    access: 'anyone',
    input: ChallengeWanted,
    output: Challenge,
  })
  challenge(@Called() { caller, input }: Call<undefined, ChallengeWanted>) {
    return this.wallets.challenge(caller, input);
  }

  @Endpoint({
    route: 'POST /v1/agent/session',
    manual: {
      name: 'create_wallet_session',
      title: 'Sign in with a wallet',
      description: 'A bearer token for an hour, on REST and MCP.',
    },
    ...REDEEMING,
    output: WalletSession,
  })
  async session(@Called() { input }: Call<undefined, Signed>) {
    const { secret, ...bound } = await this.wallets.redeem('session', input);
    return { sessionToken: secret, ...bound };
  }

  @Endpoint({
    route: 'POST /v1/agent/register',
    manual: {
      name: 'create_wallet_key',
      title: 'Make a key with a wallet',
      description: "It lasts a year, and ends the wallet's earlier key and sessions.",
    },
    ...REDEEMING,
    output: WalletKey,
    statuses: [201],
  })
  async register(@Called() { input }: Call<undefined, Signed>) {
    const { secret, ...bound } = await this.wallets.redeem('register', input);
    return { key: secret, ...bound };
  }
}
