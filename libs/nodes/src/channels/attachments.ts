import { HeadraceError, type NodeBuilder, type Run } from '@app/engine';
import { getPath, toText, type Value } from '@app/expression';
import { findReport, MESSAGE_LIMITS, safeFileName, type Attachment, type Report } from '@app/outside';
import { z } from 'zod';

export type InlineFile = Exclude<Attachment, { reportId: string }>;

const inlineFile = z.union([
  z.strictObject({ fileName: z.string(), content: z.string(), encoding: z.literal('utf8').default('utf8') }),
  z.strictObject({ fileName: z.string(), content: z.base64(), encoding: z.literal('base64') }),
]);

async function resolve(run: Run, item: Value): Promise<Report | InlineFile> {
  const file = inlineFile.safeParse(item).data;
  if (file) return { ...file, fileName: safeFileName(file.fileName) };
  const id = typeof item === 'string' ? item : toText(getPath(item, ['id']));
  const report = await run.host.sql('reads', (sql) => findReport(sql, id));
  if (report) return report;
  throw new HeadraceError(
    'INVALID_VALUE',
    'An attachment must be a report that still exists, or { fileName, content } with text or with "encoding": "base64"',
  );
}

/** A null is left out, as it is the result of a report that was skipped. */
export function compileAttachments(
  template: Value | undefined,
  build: NodeBuilder,
): (run: Run) => Promise<(Report | InlineFile)[]> {
  const list = build.template('attachments', template ?? []);
  return async (run) => {
    const items = [list(run)].flat(2).filter((item) => item !== null);
    if (items.length > MESSAGE_LIMITS.attachments)
      throw new HeadraceError('LIMIT_EXCEEDED', `A message can have ${MESSAGE_LIMITS.attachments} attachments at most`);
    const files = [];
    for (const item of items) files.push(await resolve(run, item));
    return files;
  };
}
