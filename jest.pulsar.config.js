import base from './jest.config.js';

export default {
  ...base,
  testMatch: ['<rootDir>/test/{contract,promises,pulsar}/**/*.spec.ts'],
  testPathIgnorePatterns: [],
  globalSetup: '<rootDir>/test/support/global-setup-pulsar.js',
};
