export * from './credential.js';
export * from './keyring.js';
export * from './vault.js';
