export * from './broker.js';
export * from './postgres-broker.js';
