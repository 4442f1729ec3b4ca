export { ExactReply } from './http/json.js';
export * from './service.js';
export * from './until-signal.js';
