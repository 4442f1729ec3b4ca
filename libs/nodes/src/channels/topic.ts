import { HeadraceError } from '@app/engine';
import { stringifyJson } from '@app/expression';
import { MESSAGE_LIMITS, publishToTopic } from '@app/outside';
import type { Channel } from './channel.js';

const PROPERTIES = ['recipient', 'sender', 'subject', 'message'] as const;

export const topic: Channel = {
  needs: [['topic'], ['data', 'message']],
  takes: ['key', ...PROPERTIES],
  compile({ topic = '', ...params }, build) {
    const data = build.objectTemplate('data', params.data ?? {});
    const key = build.text('key', params.key ?? '');
    const properties = PROPERTIES.flatMap((name) =>
      params[name] === undefined ? [] : [{ name, value: build.template(name, params[name]) }],
    );

    return async (run) => {
      const named = Object.fromEntries(properties.map(({ name, value }) => [name, value(run)]));
      const message = { topic, key: key(run) || null, data: stringifyJson({ ...data(run), ...named }) };
      if (Buffer.byteLength(message.data) > MESSAGE_LIMITS.topicBytes) {
        const most = MESSAGE_LIMITS.topicBytes / 2 ** 20;
        throw new HeadraceError('LIMIT_EXCEEDED', `A message to a topic can have ${most} MiB at most`);
      }
      const origin = await run.host.messageProperties();
      await run.host.sql('writes', (sql) => publishToTopic(sql, message, origin));
      return 1;
    };
  },
};
