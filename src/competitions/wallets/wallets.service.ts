import { randomBytes } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { In, MoreThan } from 'typeorm';
import { newKey } from '../../access/credentials.js';
import { AuthenticatesBearer } from '../../access/extension-points.js';
import { credentialLookup } from '../../access/anonymous-calls.js';
import { Clock } from '../../clock/clock.js';
import { baseUrl, Config } from '../../platform/config.js';
import { Database } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import type { Actor, Principal } from '../../platform/principal.js';
import { RedisConnections } from '../../platform/redis.js';
import { Recurring } from '../../platform/scheduler/recurring.js';
import { sha256 } from '../../platform/secrets.js';
import { AttemptLimit } from '../../platform/attempt-limit.js';
import { PURPOSES, WalletSecret, type Purpose } from './wallet-secret.entity.js';
import type { ChallengeWanted, Signed } from './wallets.dto.js';

const FORMAT = /^fgw_[0-9a-f]{64}$/;
const MINUTE_MS = 60_000;
const LIFE_MS = { challenge: 5 * MINUTE_MS, session: 60 * MINUTE_MS, register: 365 * 24 * 60 * MINUTE_MS };
const STATEMENTS: Record<Purpose, string> = {
  session: 'Sign in to Fillgate for an hour, to take part in paper trading competitions.',
  register: 'Make a Fillgate key for paper trading competitions, in place of any earlier one.',
};
const MAX_PRUNED = 10_000;

/** Sign-In with Ethereum. Signatures are checked without asking any blockchain, so contract wallets cannot sign in. */
@Injectable()
export class WalletsService {
  private readonly challenges: AttemptLimit;
  private readonly current = credentialLookup(
    (hashes) =>
      this.db
        .table(WalletSecret)
        .select('WHERE hash IN (?) AND kind IN (?) AND expires_at > ?', [hashes, PURPOSES, Clock.now()]),
    ({ hash }) => hash,
  );

  constructor(
    private readonly db: Database,
    @Inject(Config) private readonly config: Config,
    redis: RedisConnections,
  ) {
    this.challenges = new AttemptLimit(redis, 'wallet-challenges', 300, 3600, 'challenges');
  }

  @Recurring({
    name: "Deleting wallets' expired challenges and credentials",
    everyMs: 10 * MINUTE_MS,
    oncePerCluster: true,
  })
  async deleteExpired(): Promise<void> {
    await this.db.query(`DELETE FROM wallet_secrets WHERE expires_at < ? LIMIT ${MAX_PRUNED}`, [Clock.now()]);
  }

  /** `siwe.js` is loaded on first use, so that a gateway without wallet sign-in never loads the curve's code. */
  async challenge(stranger: Actor, { address: typed, chain_id: chainId, purpose }: ChallengeWanted) {
    await this.challenges.take(stranger.id);
    const { siweMessage, withChecksum } = await import('./siwe.js');
    const address = withChecksum(typed);
    const issuedAt = Clock.now();
    const expiresAt = new Date(issuedAt.getTime() + LIFE_MS.challenge);
    const message = siweMessage({
      url: baseUrl(this.config),
      address,
      statement: STATEMENTS[purpose],
      chainId,
      nonce: randomBytes(16).toString('hex'),
      issuedAt,
      expiresAt,
    });
    await this.db.repository(WalletSecret).insert({
      hash: sha256(message),
      kind: `${purpose}_challenge`,
      address,
      network: `eip155:${chainId}`,
      expiresAt,
    });
    return { message, expires_at: expiresAt.toISOString() };
  }

  /**
   * The challenge is looked up by the hash of its text, so a match is exactly what was issued. Its domain, nonce and
   * purpose need no further check.
   */
  async redeem(purpose: Purpose, { message, signature }: Signed) {
    const { signerOf } = await import('./siwe.js');
    const signer = signerOf(message, signature) ?? 'nobody';
    const open = {
      hash: sha256(message),
      kind: `${purpose}_challenge` as const,
      address: signer,
      expiresAt: MoreThan(Clock.now()),
    };
    const { secret, hash } = newKey('fgw');
    const expiresAt = new Date(Clock.nowMs() + LIFE_MS[purpose]);
    return this.db.transaction(async (manager) => {
      const challenge = await manager.findOneBy(WalletSecret, open);
      if (!challenge || !(await manager.delete(WalletSecret, open)).affected) {
        throw new ApiError(
          'invalid_signature',
          'The challenge is unknown, used, expired or for the other route, or another wallet signed it. Get a new one from POST /v1/agent/challenge.',
        );
      }
      const { address, network } = challenge;
      // Registering again is how a wallet gets rid of a credential that has leaked.
      if (purpose === 'register') await manager.delete(WalletSecret, { address, kind: In(PURPOSES) });
      await manager.insert(WalletSecret, { hash, kind: purpose, address, network, expiresAt });
      return { secret, expires_at: expiresAt.toISOString(), agentWallet: address, agentWalletNetwork: network };
    });
  }

  @AuthenticatesBearer(FORMAT)
  async authenticate(secret: string): Promise<Principal> {
    const [found] = await this.current(sha256(secret));
    if (!found) throw new ApiError('invalid_api_key', "The wallet's token or key is unknown, expired or replaced.");
    const { address, network } = found;
    return {
      kind: 'wallet',
      id: address,
      user: null,
      operator: false,
      grants: [],
      ownScopes: ['read', 'register', 'create'],
      wallet: { address, network },
    };
  }
}
