import { CallError, type NodeBuilder, type Run } from '@app/engine';
import {
  hasPlaceholder,
  isObject,
  stringifyJson,
  toText,
  wholePlaceholder,
  type Value,
  type ValueObject,
} from '@app/expression';
import { headerNameSchema, parseHttpUrl } from '@app/outside';

export const CONTENT_TYPES = {
  json: 'application/json',
  form: 'application/x-www-form-urlencoded',
  xml: 'application/xml; charset=utf-8',
  text: 'text/plain; charset=utf-8',
} as const;

type Escape = (text: string) => string;

const percentEncode: Escape = (text) => encodeURIComponent(text.toWellFormed());
const escapeHeader: Escape = (text) => text.replace(/[^\x20-\x7e]+/g, percentEncode);
const escapeXml: Escape = (text) => text.replace(/[<>&"']/g, (char) => `&#${char.charCodeAt(0)};`);

/** A sensitive value stays one in its new spelling. */
function escaped({ secrets }: Run, value: Value, escape: Escape): string {
  const text = escape(toText(value));
  if (secrets.occurIn(value)) secrets.add(text);
  return text;
}

/** A list repeats its name. Null is sent empty and not left out, which could widen the other side's filter. */
function encodeForm(run: Run, fields: ValueObject): string {
  return Object.entries(fields)
    .flatMap(([name, value]) =>
      (Array.isArray(value) && value.length > 0 ? value : [Array.isArray(value) ? null : value]).map(
        (item) => `${percentEncode(name)}=${escaped(run, item, percentEncode)}`,
      ),
    )
    .join('&');
}

/** No escaping can make these name one resource: `/orders/` and `/orders/..` are others. */
function urlPart(value: Value, source: string, run: Run): string {
  if (['', '.', '..'].includes(toText(value)))
    throw new CallError(`{{ ${source} }} is empty or only dots, so it cannot be part of a URL`, { permanent: true });
  return escaped(run, value, percentEncode);
}

export function compileUrl(build: NodeBuilder, url: string, query: ValueObject): (run: Run) => string {
  const whole = wholePlaceholder(url) !== undefined;
  if (!whole && !(hasPlaceholder(url) ? /^https?:\/\//i.test(url) : parseHttpUrl(url))) {
    build
      .at('url')
      .fault(
        'INVALID_PROPERTY',
        'Expected an http:// or https:// URL with no password in it',
        'Write the scheme out, or make the whole URL one {{ placeholder }}. A password belongs in a credential.',
      );
  }
  const address = build.text('url', url, whole ? undefined : urlPart);
  const fields = build.objectTemplate('query', query);
  return (run) => {
    const [base = ''] = address(run).split('#');
    const search = encodeForm(run, fields(run));
    return search ? `${base}${base.includes('?') ? '&' : '?'}${search}` : base;
  };
}

export function compileHeaders(build: NodeBuilder, headers: ValueObject): (run: Run) => Record<string, string> {
  for (const name of Object.keys(headers)) {
    const at = build.at('headers', name);
    if (!headerNameSchema.safeParse(name).success || /^(host|content-length|transfer-encoding)$/i.test(name))
      at.fault('INVALID_PROPERTY', `The header "${name}" cannot be set`, 'Remove it, or correct its name.');
    if (/^(authorization|(x-)?api-key)$/i.test(name))
      at.warn('SECRET_IN_FLOW', 'A secret in a flow can be read in its exports and history', 'Use a credential.');
  }
  const fields = build.objectTemplate('headers', headers);
  return (run) =>
    Object.fromEntries(
      Object.entries(fields(run))
        .filter(([, value]) => value !== null)
        .map(([name, value]) => [name.toLowerCase(), escaped(run, value, escapeHeader)]),
    );
}

export function compileBody(build: NodeBuilder, body: Value, type: keyof typeof CONTENT_TYPES): (run: Run) => string {
  const isText = typeof body === 'string';
  const fits = {
    json: !isText || wholePlaceholder(body) !== undefined,
    form: isObject(body),
    xml: isText,
    text: isText,
  };
  if (!fits[type]) {
    build
      .at('body')
      .fault(
        'INVALID_PROPERTY',
        `This is not a body of the type ${type}`,
        'Write json and form bodies as objects, and xml and text bodies as text.',
      );
    return () => '';
  }
  if (type === 'text') return build.text('body', body as string);
  if (type === 'xml')
    return build.text('body', body as string, (value, _source, run) => escaped(run, value, escapeXml));
  const content = build.template('body', body);
  return type === 'form' ? (run) => encodeForm(run, content(run) as ValueObject) : (run) => stringifyJson(content(run));
}
