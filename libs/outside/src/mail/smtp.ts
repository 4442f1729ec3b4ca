import { Readable } from 'node:stream';
import { domainToASCII } from 'node:url';
import { CallError, type Sql } from '@app/engine';
import type { NodemailerError } from 'nodemailer';
import { secretsOf, type CredentialOf } from '../credentials/index.js';
import { reasonOf } from '../http/index.js';
import { findReport, readReport } from '../reports/index.js';
import { parseMailbox, type Attachment, type Email } from './email.js';

const GREETING_TIMEOUT_MS = 30_000;

async function contentOf(sql: Sql, attachment: Attachment) {
  if (!('reportId' in attachment))
    return { filename: attachment.fileName, content: Buffer.from(attachment.content, attachment.encoding) };
  const report = await findReport(sql, attachment.reportId);
  if (!report) throw new CallError(`The report ${attachment.reportId} has been pruned`, { permanent: true });
  const content = Readable.from(readReport(sql, report), { objectMode: false });
  return { filename: report.fileName, contentType: report.contentType, content };
}

/** The server is the credential's. No flow can choose it, so it needs no address guard. */
export async function sendEmail(
  sql: Sql,
  smtp: CredentialOf<'smtp'>,
  email: Email,
  signal: AbortSignal,
): Promise<void> {
  const from = email.from ?? (smtp.from === undefined ? undefined : parseMailbox(smtp.from));
  if (!from)
    throw new CallError(`The message has no sender, and the credential "${smtp.name}" no from`, { permanent: true });
  const { to, cc, replyTo, subject, text, html } = email;
  const attachments = await Promise.all(email.attachments.map((attachment) => contentOf(sql, attachment)));
  const { createTransport } = await import('nodemailer');
  const transport = createTransport({
    host: smtp.host,
    port: smtp.port,
    secure: smtp.security === 'tls',
    requireTLS: smtp.security === 'starttls',
    ignoreTLS: smtp.security === 'none',
    auth: smtp.username === undefined ? undefined : { user: smtp.username, pass: smtp.password },
    connectionTimeout: GREETING_TIMEOUT_MS,
    greetingTimeout: GREETING_TIMEOUT_MS,
    disableFileAccess: true,
    disableUrlAccess: true,
  });
  try {
    await transport.sendMail({
      ...{ from, to, cc, replyTo, subject, text, html, attachments, signal },
      envelope: { from: from.address, to: email.deliverTo },
      messageId: `<${email.id}@${domainToASCII(from.address.split('@')[1]!) || 'headrace.invalid'}>`,
    });
  } catch (error) {
    const { code, responseCode = 0 } = error as NodemailerError;
    // A refused password or a missing STARTTLS can be mended while the message waits.
    const permanent = responseCode >= 500 && (code === 'EENVELOPE' || code === 'EMESSAGE');
    const reason = secretsOf([smtp]).redactText(reasonOf(error));
    throw new CallError(`${smtp.host} did not take the message for ${email.deliverTo}: ${reason}`, { permanent });
  }
}
