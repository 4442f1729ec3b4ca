export { credentialSchema, nameSchema, robotSchema, type CredentialInput, type RobotInput } from '@app/outside';
export { conversationIdSchema } from './robots.js';
