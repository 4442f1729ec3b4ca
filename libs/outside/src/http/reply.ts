import { MIMEType } from 'node:util';
import { CallError, messageOf, type Secrets } from '@app/engine';
import { parseJson, stringifyJson, type Value } from '@app/expression';

/** What came back, with every secret that was sent taken out. */
export type Reply = {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
  /** JSON with all its digits, other content as text, and null if there is none. */
  body: Value;
};

export interface RawReply {
  status: number;
  headers: Record<string, string>;
  bytes: Buffer;
}

/** Leaves room for what a run's state and history wrap around a result. */
const REPLY_DEPTH = 64;
const QUOTED_CHARACTERS = 300;

export const isSuccess = ({ status }: { status: number }): boolean => status >= 200 && status < 300;

function decode(bytes: Buffer, contentType: string): string {
  try {
    return new TextDecoder(new MIMEType(contentType).params.get('charset') ?? 'utf-8').decode(bytes);
  } catch {
    return new TextDecoder().decode(bytes);
  }
}

function bodyOf({ bytes, headers }: RawReply): Value {
  if (bytes.length === 0) return null;
  const type = headers['content-type'] ?? '';
  const text = decode(bytes, type);
  try {
    return /[/+]json\b/i.test(type) ? parseJson(text, REPLY_DEPTH) : text;
  } catch {
    // The call has been made, and failing it over a wrong label would only have it made again.
    return text;
  }
}

/** Secrets go before the reply reaches a run, so that no flow can store or return an echo of one. */
export const readReply = (raw: RawReply, secrets: Secrets): Reply => ({
  status: raw.status,
  headers: secrets.redact(raw.headers) as Reply['headers'],
  body: secrets.redact(bodyOf(raw)),
});

/** `Retry-After` is a number of seconds or a date. */
export function retryAfterMs(header: string | undefined, now = Date.now()): number | undefined {
  if (header === undefined) return undefined;
  const ms = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return Number.isNaN(ms) ? undefined : Math.max(0, Math.ceil(ms));
}

/** The error for a reply that is not a success. `who` is the other side; `secrets` are the run's own. */
export function failureOf(who: string, { status, headers, body }: Reply, secrets?: Secrets): CallError {
  // Half a secret would no longer be recognised, so they go before the cut.
  const shown = secrets ? secrets.redact(body) : body;
  const text = shown === null || typeof shown === 'string' ? (shown ?? '') : stringifyJson(shown);
  const quote = text
    .slice(0, QUOTED_CHARACTERS)
    .replace(/[\s\0]+/g, ' ')
    .toWellFormed();
  return new CallError(
    `${who} answered ${status}${quote && `: ${quote}`}${text.length > QUOTED_CHARACTERS ? '...' : ''}`,
    { permanent: status < 500 && status !== 408 && status !== 429, retryAfterMs: retryAfterMs(headers['retry-after']) },
    { status, headers, body },
  );
}

/** Node reports a failure to reach several addresses with an empty message. */
export const reasonOf = (error: unknown): string =>
  messageOf(error) || ((error as NodeJS.ErrnoException).code ?? 'no reason was given');
