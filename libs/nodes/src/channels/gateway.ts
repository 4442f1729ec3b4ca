import { stringifyJson, toText, type ValueObject } from '@app/expression';
import { DELIVERY_TASKS, GATEWAY_CREDENTIAL_TYPES, type GatewayMessage } from '@app/outside';
import { compileUrl, CONTENT_TYPES } from '../calls/request-templates.js';
import type { Channel } from './channel.js';
import { compileParties } from './recipients.js';

const ENCODINGS = {
  json: stringifyJson,
  form: (fields: ValueObject) =>
    String(new URLSearchParams(Object.entries(fields).map(([name, value]): [string, string] => [name, toText(value)]))),
};

const gateway = (needs: Channel['needs'], usualNames: { recipient: string; sender: string }): Channel => ({
  needs,
  takes: ['recipient', 'sender', 'credential', 'bodyFormat', 'fieldNames', 'data'],
  compile({ credential = null, bodyFormat = 'json', ...params }, build) {
    const names = { message: 'text', ...usualNames, ...params.fieldNames };
    const url = params.url === undefined ? () => '' : compileUrl(build, params.url, {});
    const recipients = compileParties('recipient', params.recipient, build, String);
    const [message, sender] = [build.text('message', params.message ?? ''), build.text('sender', params.sender ?? '')];
    const data = build.objectTemplate('data', params.data ?? {});
    const contentType = CONTENT_TYPES[bodyFormat];
    const { ref } = build;
    if (credential) build.dependsOn('credentials', 'credential', credential, GATEWAY_CREDENTIAL_TYPES);

    return (run) => {
      const from = sender(run);
      const fields = { ...data(run), [names.message]: message(run), ...(from && { [names.sender]: from }) };
      const bodies =
        params.recipient === undefined ? [fields] : recipients(run).map((to) => ({ ...fields, [names.recipient]: to }));
      for (const content of bodies) {
        const body = ENCODINGS[bodyFormat](content);
        // Once encoded, a sensitive value would not be recognised in a failed task.
        if (run.secrets.occurIn(content)) run.secrets.add(body);
        const address = url(run);
        const sensitive = run.secrets.occurIn([address, body]);
        const task: GatewayMessage = { url: address, credential, contentType, body, sensitive };
        run.host.enqueueTask(ref, DELIVERY_TASKS.gateway, task);
      }
      return bodies.length;
    };
  },
});

export const sms = gateway([['url'], ['message'], ['recipient']], { recipient: 'to', sender: 'from' });

/** The names are those of the incoming webhooks of Slack and Mattermost. */
export const chat = gateway([['url'], ['message']], { recipient: 'channel', sender: 'username' });
