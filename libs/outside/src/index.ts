export * from './ai/index.js';
export * from './credentials/index.js';
export * from './http/index.js';
export * from './mail/index.js';
export * from './outside.js';
export * from './reports/index.js';
