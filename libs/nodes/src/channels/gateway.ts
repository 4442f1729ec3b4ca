import { HeadraceError, type NodeBuilder, type Run } from '@app/engine';
import {
  compileText,
  hasPlaceholder,
  stringifyJson,
  toText,
  wholePlaceholder,
  type ValueObject,
} from '@app/expression';
import { DELIVERY_TASKS, GATEWAY_CREDENTIAL_TYPES, parseHttpUrl, type GatewayMessage } from '@app/outside';
import type { Channel } from './channel.js';
import { compileParties } from './recipients.js';

const BODY_FORMATS = {
  json: (fields: ValueObject) => ({ contentType: 'application/json', body: stringifyJson(fields) }),
  form: (fields: ValueObject) => ({
    contentType: 'application/x-www-form-urlencoded',
    body: String(
      new URLSearchParams(Object.entries(fields).map(([name, value]): [string, string] => [name, toText(value)])),
    ),
  }),
};

function checkedUrl(url: string): string {
  if (parseHttpUrl(url)) return url;
  throw new HeadraceError('INVALID_VALUE', 'url must be an http:// or https:// URL, with no user name or password');
}

function compileUrl(template: string, build: NodeBuilder): (run: Run) => string {
  if (template && !hasPlaceholder(template)) build.at('url').attempt(() => checkedUrl(template));
  const encoded = (source: string) => {
    const text = build.text('url', `{{ ${source} }}`);
    return (run: Run) => {
      const value = text(run);
      // No encoding keeps these from leading to another path.
      if (/^\.{0,2}$/.test(value)) throw new HeadraceError('INVALID_VALUE', `A value in url cannot be "${value}"`);
      return encodeURIComponent(value.toWellFormed());
    };
  };
  const url =
    wholePlaceholder(template) === undefined
      ? (build.at('url').attempt(() => compileText(template, encoded)) ?? (() => ''))
      : build.text('url', template);
  return (run) => checkedUrl(url(run));
}

const gateway = (needs: Channel['needs'], usualNames: { recipient: string; sender: string }): Channel => ({
  needs,
  takes: ['recipient', 'sender', 'credential', 'bodyFormat', 'fieldNames', 'data'],
  compile({ credential = null, bodyFormat = 'json', ...params }, build) {
    const names = { message: 'text', ...usualNames, ...params.fieldNames };
    const url = compileUrl(params.url ?? '', build);
    const recipients = compileParties('recipient', params.recipient, build, String);
    const [message, sender] = [build.text('message', params.message ?? ''), build.text('sender', params.sender ?? '')];
    const data = build.objectTemplate('data', params.data ?? {});
    const { ref } = build;
    if (credential) build.dependsOn('credentials', 'credential', credential, GATEWAY_CREDENTIAL_TYPES);

    return (run) => {
      const from = sender(run);
      const fields = { ...data(run), [names.message]: message(run), ...(from && { [names.sender]: from }) };
      const bodies =
        params.recipient === undefined ? [fields] : recipients(run).map((to) => ({ ...fields, [names.recipient]: to }));
      for (const body of bodies) {
        const task: GatewayMessage = { url: url(run), credential, ...BODY_FORMATS[bodyFormat](body) };
        run.host.enqueueTask(ref, DELIVERY_TASKS.gateway, task);
      }
      return bodies.length;
    };
  },
});

export const sms = gateway([['url'], ['message'], ['recipient']], { recipient: 'to', sender: 'from' });

/** The names are those of the incoming webhooks of Slack and Mattermost. */
export const chat = gateway([['url'], ['message']], { recipient: 'channel', sender: 'username' });
