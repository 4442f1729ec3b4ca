import { HeadraceError } from '@app/engine';

export type Mailbox = { name: string; address: string };

export type Attachment = { reportId: string } | { fileName: string; content: string; encoding: 'utf8' | 'base64' };

export type Email = {
  /** Becomes the Message-ID, by which a receiver knows a repeat. */
  id: string;
  credential: string;
  /** The one address that this copy goes to. */
  deliverTo: string;
  from: Mailbox | null;
  to: Mailbox[];
  cc: Mailbox[];
  replyTo: Mailbox[];
  subject: string;
  text: string;
  html: string;
  attachments: Attachment[];
};

const LONGEST_MAILBOX = 320;
const ADDRESS = /^[^\s\p{C}@<>()[\]\\,;:"]+@[^\s\p{C}@<>()[\]\\,;:"]+$/u;
const NAMED_ADDRESS = /^(\P{Cc}*)<([^<>]*)>$/u;
/** A name may hold angle brackets, but with an address between them the text is a list. */
const BRACKETED_ADDRESS = /<[^<>@]*@[^<>]*>/;

/** Reads `ann@example.com` or `Doe, Ann <ann@example.com>`. Never more than one, so that a value cannot add a recipient. */
export function parseMailbox(given: string): Mailbox {
  const text = given.trim();
  const [, name = '', address = text] = NAMED_ADDRESS.exec(text) ?? [];
  if (text.length > LONGEST_MAILBOX || !ADDRESS.test(address) || BRACKETED_ADDRESS.test(name))
    throw new HeadraceError('INVALID_VALUE', `"${text}" is not one email address. Give several as a list`);
  return { name: name.trim().replace(/^"(.*)"$/, '$1'), address };
}
