import { CallError } from '@app/engine';
import { getPath } from '@app/expression';
import { basicOf, secretsOf, type CredentialOf } from '../credentials/credential.js';
import { failureOf, isSuccess, readReply } from './reply.js';
import type { Transport } from './transport.js';

type Client = CredentialOf<'oauth2'>;

interface Grant {
  /** Of the credential that asked, which may have been replaced since. */
  fingerprint: string;
  token: Promise<string>;
  expires: number;
}

const TIMEOUT_MS = 30_000;
const REPLY_BYTES = 64 * 1024;
const USUAL_LIFE_S = 300;
/** A token is renewed before it can run out on its way. */
const USED_SHARE_OF_LIFE = 0.9;

const formEncode = (text: string): string => new URLSearchParams({ '': text }).toString().slice(1);

/** Access tokens of the client credentials grant. They are kept in memory only, and calls that need one share its request. */
export class OAuthTokens {
  private readonly grants = new Map<string, Grant>();

  constructor(private readonly transport: Transport) {}

  /** `refused` is a token that the other side has just turned down. */
  async of(client: Client, refused?: string): Promise<string> {
    const fingerprint = JSON.stringify(client);
    const kept = this.grants.get(client.name);
    if (kept?.fingerprint === fingerprint && kept.expires > Date.now()) {
      const token = await kept.token;
      if (token !== refused) return token;
      if (this.grants.get(client.name) !== kept) return this.of(client);
    }
    const grant: Grant = {
      fingerprint,
      expires: Infinity,
      token: this.request(client).then(
        ({ token, lifeS }) => {
          grant.expires = Date.now() + lifeS * 1000 * USED_SHARE_OF_LIFE;
          return token;
        },
        (error: unknown) => {
          grant.expires = 0;
          throw error;
        },
      ),
    };
    this.grants.set(client.name, grant);
    return grant.token;
  }

  /** Follows no redirect, which would take the client's secret along. */
  private async request(client: Client): Promise<{ token: string; lifeS: number }> {
    const { clientId, clientSecret, scope, audience } = client;
    const inBody = client.clientAuthentication === 'body';
    const basic = basicOf(formEncode(clientId), formEncode(clientSecret));
    const form = new URLSearchParams({
      grant_type: 'client_credentials',
      ...(scope && { scope }),
      ...(audience && { audience }),
      ...(inBody && { client_id: clientId, client_secret: clientSecret }),
    });
    const headers = {
      accept: 'application/json',
      'content-type': 'application/x-www-form-urlencoded',
      ...(!inBody && { authorization: `Basic ${basic}` }),
    };
    const hop = { url: new URL(client.tokenUrl), method: 'POST', headers, body: form.toString() };
    const raw = await this.transport.exchange(hop, REPLY_BYTES, AbortSignal.timeout(TIMEOUT_MS));
    const who = `The token endpoint of the credential "${client.name}"`;
    if (!isSuccess(raw)) throw failureOf(who, readReply(raw, secretsOf([client], [basic])));

    const { body } = readReply(raw, secretsOf([]));
    const token = getPath(body, ['access_token']);
    if (typeof token !== 'string' || token === '')
      throw new CallError(`${who} gave no access_token`, { permanent: true });
    return { token, lifeS: Number(getPath(body, ['expires_in'])) || USUAL_LIFE_S };
  }
}
