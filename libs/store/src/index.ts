export * from './admin-token.js';
export * from './entities/index.js';
export * from './history.js';
export * from './idempotency.js';
export * from './outbox.js';
export * from './store.js';
export * from './versions.js';
