export * from './chat.js';
export * from './conversations.js';
export * from './digest.js';
export * from './json-schema.js';
export * from './robots.js';
