import { type Adapter, type AdapterPayload, errors, Provider } from 'oidc-provider';
import { IsNull, LessThan, MoreThan } from 'typeorm';
import { Clock } from '../../clock/clock.js';
import { Database } from '../../platform/database/database.js';
import { Secrets } from '../../platform/secrets.js';
import { Revocations } from '../revocations.js';
import { endConnection } from './end-connection.js';
import { OAuthRecord, recordId } from './oauth-record.entity.js';
import { RefreshTokens } from './refresh-tokens.js';
import { limitOAuthQueries } from './query-limit.js';

const DAY_S = 86_400;
/** A registration that nobody consents to is dropped. One in use lasts this long after its last token. */
const CLIENT_LIFE_S = { unused: DAY_S, used: 365 * DAY_S };
const MAX_CLIENTS_A_DAY = 10_000;

const after = (seconds: number) => new Date(Clock.nowMs() + seconds * 1000);

/**
 * An app with a metadata document has no secret, and its tokens name it. So a refresh or a revocation needs nothing
 * from the document, and a connection does not depend on its publisher. For a sign-in, the provider goes on to fetch it.
 */
function clientWithoutDocument(client_id: string): AdapterPayload | undefined {
  const { route, params } = Provider.ctx?.oidc ?? {};
  if (route !== 'revocation' && !(route === 'token' && params?.grant_type === 'refresh_token')) return undefined;
  return { client_id, token_endpoint_auth_method: 'none', grant_types: ['refresh_token'], response_types: [] };
}

/** Keeps one of the provider's models in MySQL. */
export class OAuthAdapter implements Adapter {
  constructor(
    private readonly model: string,
    private readonly db: Database,
    private readonly secrets: Secrets,
    private readonly refreshTokens: RefreshTokens,
    private readonly revocations: Revocations,
  ) {}

  private get records() {
    return this.db.repository(OAuthRecord);
  }

  async upsert(
    key: string,
    { jti: _jti, client_secret, ...payload }: AdapterPayload,
    lifeS = CLIENT_LIFE_S.unused,
  ): Promise<void> {
    const { model } = this;
    // The person is signed in to the dashboard. A second session, the provider's, could come to name someone else.
    if (model === 'Session') return;
    if (model === 'Client') await limitOAuthQueries(() => this.makeRoom());
    const id = recordId(model, key);
    await limitOAuthQueries(() =>
      this.records.upsert(
        {
          id,
          model,
          payload,
          sealedSecret: client_secret ? this.secrets.seal(client_secret, id) : null,
          grantId: model === 'Grant' ? key : (payload.grantId ?? null),
          expiresAt: after(lifeS),
        },
        ['id'],
      ),
    );
    if (model === 'AccessToken' && payload.clientId) {
      await this.records.update({ id: recordId('Client', payload.clientId) }, { expiresAt: after(CLIENT_LIFE_S.used) });
    }
  }

  async find(key: string): Promise<AdapterPayload | undefined> {
    if (this.model === 'Client' && URL.canParse(key)) return clientWithoutDocument(key);
    const id = recordId(this.model, key);
    const record = await limitOAuthQueries(() => this.records.findOneBy({ id, expiresAt: MoreThan(Clock.now()) }));
    if (!record) return undefined;
    return {
      ...record.payload,
      ...(this.model !== 'Client' && { jti: key }),
      ...(record.sealedSecret && { client_secret: this.secrets.open(record.sealedSecret, id) }),
      // Told that a refresh token was used, the provider would end the connection. `consume` decides that.
      ...(record.consumedAt &&
        this.model !== 'RefreshToken' && { consumed: Math.floor(record.consumedAt.getTime() / 1000) }),
    };
  }

  async consume(key: string): Promise<void> {
    if (this.model === 'RefreshToken') {
      if (await this.refreshTokens.use(key)) return;
      throw new errors.InvalidGrant('The connection has ended.');
    }
    // The provider looks first and consumes second. Of two uses of a code at once, it would let both through.
    const id = recordId(this.model, key);
    if ((await this.records.update({ id, consumedAt: IsNull() }, { consumedAt: Clock.now() })).affected) return;
    const grantId = (await this.records.findOneBy({ id }))?.grantId;
    if (grantId) await this.endGrant(grantId);
    throw new errors.InvalidGrant('It was used already.');
  }

  async destroy(key: string): Promise<void> {
    if (this.model === 'Grant') await this.endGrant(key);
    else await limitOAuthQueries(() => this.records.delete({ id: recordId(this.model, key) }));
  }

  async revokeByGrantId(grantId: string): Promise<void> {
    await this.records.delete({ grantId, model: this.model });
  }

  /** Only sessions have one, and none is kept. */
  findByUid(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  /** The device flow is off. */
  findByUserCode(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  private async endGrant(connection: string): Promise<void> {
    await this.db.transaction((manager) => endConnection(manager, connection));
    await this.revocations.enforce();
  }

  private async makeRoom(): Promise<void> {
    const unused = await this.records.countBy({ model: 'Client', expiresAt: LessThan(after(CLIENT_LIFE_S.unused)) });
    if (unused >= MAX_CLIENTS_A_DAY) throw new errors.TemporarilyUnavailable('Too many apps have registered today.');
  }
}
