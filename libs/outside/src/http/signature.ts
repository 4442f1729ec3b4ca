import { createHmac, randomUUID } from 'node:crypto';
import type { Hop } from './transport.js';

const BASE64_PREFIX = 'whsec_';

/** The headers of Standard Webhooks, for which receivers have libraries. */
export function signatureHeaders(secret: string, { headers, body = '' }: Hop): Record<string, string> {
  const id = headers['idempotency-key'] ?? randomUUID();
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = secret.startsWith(BASE64_PREFIX) ? Buffer.from(secret.slice(BASE64_PREFIX.length), 'base64') : secret;
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}
