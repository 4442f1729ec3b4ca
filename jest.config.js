const swc = {
  jsc: {
    target: 'es2023',
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
  },
};

export default {
  roots: ['apps', 'libs', 'examples', 'test'],
  testMatch: ['**/*.spec.ts'],
  testTimeout: 60_000,
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {
    '^(\\.{1,2}/.*)\\.js$': '$1',
    '^headrace$': '<rootDir>/libs/sdk/src/index.ts',
    '^@app/(cli|trigger|flow-runner)$': '<rootDir>/apps/$1/src/index.ts',
    '^@app/(.*)$': '<rootDir>/libs/$1/src/index.ts',
  },
  // Fastify plugins require() these ES modules, which Jest allows only from Node 24.9.
  transformIgnorePatterns: ['/node_modules/(?!(.*/)?(path-to-regexp|content-disposition|cookie)/)'],
  transform: { '\\.[tj]s$': ['@swc/jest', swc] },
};
