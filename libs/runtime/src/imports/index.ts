export { importFile } from './importer.js';
export { importOptionsSchema, type ImportOptions } from './options.js';
export type { ImportReport } from './report.js';
