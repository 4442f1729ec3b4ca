import type { Sql } from '@app/engine';
import { HTTP_AUTH_TYPES } from '../credentials/index.js';
import { failureOf, isSuccess } from '../http/index.js';
import type { Outside } from '../outside.js';

export const GATEWAY_CREDENTIAL_TYPES = [...HTTP_AUTH_TYPES, 'signing'] as const;

export type GatewayMessage = { url: string; credential: string | null; contentType: string; body: string };

export async function postToGateway(
  sql: Sql,
  { vault, http }: Outside,
  { url, credential, contentType, body }: GatewayMessage,
  { idempotencyKey, traceparent, signal }: { idempotencyKey: string; traceparent?: string; signal: AbortSignal },
): Promise<void> {
  const credentials = credential === null ? [] : [await vault.open(sql, credential, GATEWAY_CREDENTIAL_TYPES)];
  const headers = {
    'content-type': contentType,
    'idempotency-key': idempotencyKey,
    ...(traceparent && { traceparent }),
  };
  const reply = await http.send({ url, method: 'POST', headers, body, credentials, signal });
  if (!isSuccess(reply)) throw failureOf(new URL(url).host, reply);
}
