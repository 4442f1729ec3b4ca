export * from './chat.js';
export * from './conversations.js';
export * from './json-schema.js';
export * from './robots.js';
