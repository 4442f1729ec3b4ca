import { Secrets, strictObject } from '@app/engine';
import { z } from 'zod';
import { parseEndpoint, parseHttpUrl, portOf } from '../http/endpoint.js';

/** Of a credential or a robot. */
export const nameSchema = z.string().regex(/^\w[\w.-]{0,63}$/, 'Expected up to 64 letters, digits, "_", "-" or "."');

export const httpUrlSchema = z
  .string()
  .max(2000)
  .refine((text) => parseHttpUrl(text), 'Expected an http:// or https:// URL, with no user name or password in it');

export const headerNameSchema = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'Not a valid header name');

const text = z
  .string()
  .max(8000)
  .regex(/^\P{Cc}*$/u, 'Cannot hold a control character');
const filled = text.min(1);
const headerValue = filled.regex(
  /^[\x21-\x7e]([\x20-\x7e]*[\x21-\x7e])?$/,
  'Expected printable ASCII, with no space around it',
);

const hosts = z
  .array(
    z.string().refine((entry) => {
      const name = entry.replace(/^\*\./, '');
      return !name.includes('*') && parseEndpoint(name);
    }, 'Expected a host such as api.example.com, *.example.com or localhost:8000'),
  )
  .min(1)
  .max(100)
  .describe('Where it may be sent. A host without a port means HTTPS on 443');

const description = text.optional();

export const credentialSchema = z.discriminatedUnion('type', [
  strictObject({
    type: z.literal('basic'),
    description,
    hosts,
    username: filled.regex(/^[^:]*$/, 'Cannot hold ":"'),
    password: text,
  }),
  strictObject({ type: z.literal('bearer'), description, hosts, token: headerValue }),
  strictObject({
    type: z.literal('header'),
    description,
    hosts,
    header: headerNameSchema.refine((name) => name.toLowerCase() !== 'host', 'The Host header cannot be set'),
    value: headerValue,
  }),
  strictObject({
    type: z.literal('oauth2'),
    description,
    hosts,
    tokenUrl: httpUrlSchema,
    clientId: filled,
    clientSecret: filled,
    scope: filled.optional(),
    audience: filled.optional(),
    clientAuthentication: z.enum(['basic', 'body']).default('basic'),
  }),
  strictObject({ type: z.literal('signing'), description, hosts, secret: filled.min(16) }),
  strictObject({
    type: z.literal('smtp'),
    description,
    host: filled,
    port: z.int().min(1).max(65_535).default(587),
    security: z.enum(['starttls', 'tls', 'none']).default('starttls'),
    username: filled.optional(),
    password: filled.optional(),
    from: filled.optional().describe('The sender of a message that names none'),
  }),
]);

export type CredentialInput = z.output<typeof credentialSchema>;
export type Credential = CredentialInput & { name: string };
export type CredentialType = Credential['type'];
export type CredentialOf<Type extends CredentialType> = Extract<Credential, { type: Type }>;
export type HttpCredential = Exclude<Credential, { type: 'smtp' }>;

/** The types that say who is calling over HTTP. */
export const HTTP_AUTH_TYPES = ['basic', 'bearer', 'header', 'oauth2'] as const;

const SECRET_FIELDS = ['password', 'token', 'value', 'clientSecret', 'secret'];

/** Parts a credential into what may be shown and what may not. */
export function splitCredential(input: CredentialInput): { shown: object; secret: Record<string, string> } {
  const entries = Object.entries(input);
  // APIs that take a key as the user name leave the password empty.
  const isSecret = (field: string) =>
    SECRET_FIELDS.includes(field) || (field === 'username' && input.type === 'basic' && input.password === '');
  return {
    shown: Object.fromEntries(entries.filter(([field]) => !isSecret(field))),
    secret: Object.fromEntries(entries.filter(([field]) => isSecret(field))),
  };
}

export function isBoundTo({ hosts }: Pick<HttpCredential, 'hosts'>, url: URL): boolean {
  return hosts.some((entry) => {
    const anySubdomain = entry.startsWith('*.');
    const { host, port = 443 } = parseEndpoint(anySubdomain ? entry.slice(2) : entry)!;
    const named = anySubdomain ? url.hostname.endsWith(`.${host}`) : url.hostname === host;
    return named && port === portOf(url) && (port !== 443 || url.protocol === 'https:');
  });
}

const base64 = (plain: string): string => Buffer.from(plain).toString('base64');

export const basicOf = (username: string, password: string): string => base64(`${username}:${password}`);

function plainSecretsOf(credential: Credential): string[] {
  const own = Object.values(splitCredential(credential).secret);
  if (credential.type === 'basic') return [...own, basicOf(credential.username, credential.password)];
  if (credential.type === 'smtp' && credential.password)
    return [...own, base64(`\0${credential.username}\0${credential.password}`)];
  // The key of "Token abc" may come back without its scheme.
  return credential.type === 'header' ? [...own, credential.value.replace(/^\S+ +/, '')] : own;
}

/** Recognises the credentials' secrets, and `more`, in the spellings in which a server is likely to echo them. */
export function secretsOf(credentials: readonly Credential[], more: readonly string[] = []): Secrets {
  const texts = [...credentials.flatMap(plainSecretsOf), ...more].filter(Boolean).flatMap((secret) => {
    const inJson = JSON.stringify(secret).slice(1, -1);
    const inForm = new URLSearchParams({ '': secret }).toString().slice(1);
    return [
      secret,
      inJson,
      inJson.replaceAll('/', '\\/'),
      encodeURIComponent(secret.toWellFormed()),
      inForm,
      base64(secret),
    ];
  });
  return new Secrets({ texts, fields: [] });
}
