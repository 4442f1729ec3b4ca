export * from './delivery.js';
export * from './email.js';
export * from './gateway.js';
export * from './inbox.js';
export * from './smtp.js';
export * from './topic.js';
