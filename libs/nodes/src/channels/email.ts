import { HeadraceError, type Run } from '@app/engine';
import { toText, type Value } from '@app/expression';
import { DELIVERY_TASKS, MESSAGE_LIMITS, parseMailbox, type Email, type Report } from '@app/outside';
import escapeHtml from 'escape-html';
import { compileAttachments, type InlineFile } from './attachments.js';
import type { Channel } from './channel.js';
import { checkRecipientCount, compileParties } from './recipients.js';

/** A sensitive value stays one in its new spelling. */
function inHtml(value: Value, _source: string, { secrets }: Run): string {
  const text = escapeHtml(toText(value));
  if (secrets.occurIn(value)) secrets.add(text);
  return text;
}

function checkSize(files: readonly (Report | InlineFile)[]): void {
  const sizes = files.map((file) => ('id' in file ? file.bytes : Buffer.byteLength(file.content, file.encoding)));
  if (sizes.reduce((sum, size) => sum + size, 0) <= MESSAGE_LIMITS.attachmentBytes) return;
  const most = MESSAGE_LIMITS.attachmentBytes / 2 ** 20;
  throw new HeadraceError('LIMIT_EXCEEDED', `The attachments of an email can have ${most} MiB at most; send a link`);
}

export const email: Channel = {
  needs: [['credential'], ['recipient'], ['subject'], ['message', 'html']],
  takes: ['sender', 'cc', 'bcc', 'replyTo', 'attachments'],
  compile({ credential = '', ...params }, build) {
    const mailboxes = (param: 'sender' | 'recipient' | 'cc' | 'bcc' | 'replyTo') =>
      compileParties(param, params[param], build, parseMailbox);
    const [sender, recipient, replyTo] = [mailboxes('sender'), mailboxes('recipient'), mailboxes('replyTo')];
    const [copies, blindCopies] = [mailboxes('cc'), mailboxes('bcc')];
    const [subject, text] = [build.text('subject', params.subject ?? ''), build.text('message', params.message ?? '')];
    const html = build.text('html', params.html ?? '', inHtml);
    const attachments = compileAttachments(params.attachments, build);
    const { ref } = build;
    if (credential) build.dependsOn('credentials', 'credential', credential, ['smtp']);

    return async (run) => {
      const [to, cc] = [recipient(run), copies(run)];
      const addresses = new Set([...to, ...cc, ...blindCopies(run)].map(({ address }) => address));
      checkRecipientCount(addresses.size);
      const files = await attachments(run);
      checkSize(files);
      const content: Omit<Email, 'deliverTo'> = {
        ...{ credential, to, cc, id: crypto.randomUUID(), from: sender(run)[0] ?? null, replyTo: replyTo(run) },
        subject: subject(run).replace(/\p{Cc}+/gu, ' '),
        text: text(run),
        html: html(run),
        attachments: files.map((file) => ('id' in file ? { reportId: file.id } : file)),
      };
      for (const deliverTo of addresses) run.host.enqueueTask(ref, DELIVERY_TASKS.email, { ...content, deliverTo });
      return addresses.size;
    };
  },
};
