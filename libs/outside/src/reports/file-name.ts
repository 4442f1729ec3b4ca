const LONGEST_NAME = 100;

/** A name that is no path, hides nothing by invisible characters, and is allowed on every system. */
export function safeFileName(given: string, extension?: string): string {
  const suffix = extension ? `.${extension}` : '';
  const stem = suffix && given.toLowerCase().endsWith(suffix) ? given.slice(0, -suffix.length) : given;
  const cleaned = stem
    .slice(0, LONGEST_NAME)
    .replace(/[\p{C}\p{Zl}\p{Zp}/\\:*?"<>|]+/gu, '_')
    .replace(/^[.\s]+|[.\s]+$/g, '')
    .replace(/^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, '$1_');
  return (cleaned || 'file') + suffix;
}

/** The header for a download, as in RFC 6266: the name in ASCII for old clients, and in full. */
export function contentDisposition(safeName: string): string {
  const encoded = encodeURIComponent(safeName).replace(/['()]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  return `attachment; filename="${safeName.replace(/[^ -~]|%/gu, '_')}"; filename*=UTF-8''${encoded}`;
}
