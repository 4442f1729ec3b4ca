import type { Renderer } from './table.js';

interface Format {
  readonly extension: string;
  readonly contentType: string;
  /** Their libraries are large, and most processes never need them. */
  load(): Promise<{ render: Renderer }>;
}

export const REPORT_FORMATS = {
  CSV: { extension: 'csv', contentType: 'text/csv; charset=utf-8', load: () => import('./csv.js') },
  XLSX: {
    extension: 'xlsx',
    contentType: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
    load: () => import('./xlsx.js'),
  },
  PDF: { extension: 'pdf', contentType: 'application/pdf', load: () => import('./pdf.js') },
} satisfies Record<string, Format>;
