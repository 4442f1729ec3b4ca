export default async function teardown() {
  await globalThis.stopTestBroker?.();
  await globalThis.stopTestServer?.();
}
