export * from './file-name.js';
export * from './formats.js';
export * from './report-store.js';
export type { Column as ReportColumn, Row as ReportRow } from './table.js';
