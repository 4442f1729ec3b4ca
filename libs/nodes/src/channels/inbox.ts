import { HeadraceError } from '@app/engine';
import { addToInboxes, reportUrl } from '@app/outside';
import { compileAttachments } from './attachments.js';
import type { Channel } from './channel.js';
import { compileParties } from './recipients.js';

export const inbox: Channel = {
  needs: [['recipient'], ['message']],
  takes: ['sender', 'subject', 'data', 'attachments'],
  compile(params, build) {
    const text = (param: 'sender' | 'subject' | 'message') => build.text(param, params[param] ?? '');
    const [sender, subject, message] = [text('sender'), text('subject'), text('message')];
    const recipient = compileParties('recipient', params.recipient, build, String);
    const data = params.data && build.objectTemplate('data', params.data);
    const attachments = compileAttachments(params.attachments, build);

    return async (run) => {
      const recipients = recipient(run);
      const content = {
        runId: await run.host.identify(),
        sender: sender(run) || null,
        subject: subject(run) || null,
        message: message(run),
        data: data?.(run) ?? null,
        attachments: (await attachments(run)).map((file) => {
          if ('id' in file) return { ...file, url: reportUrl(file.id) };
          throw new HeadraceError('INVALID_VALUE', 'Only reports can be attached to a message in the inbox');
        }),
      };
      await run.host.sql('writes', (sql) => addToInboxes(sql, recipients, content));
      return recipients.length;
    };
  },
};
