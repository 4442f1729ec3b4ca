export * from './logger.js';
export * from './loop.js';
