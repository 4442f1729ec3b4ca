import setupDatabase from './global-setup.js';
import teardown from './global-teardown.js';
import { startBroker } from './pulsar-broker.js';

/** Adds one broker to the run: PULSAR_URL (with PULSAR_ADMIN_URL, if given), or else a temporary one. */
export default async function setup() {
  const given = { url: process.env.PULSAR_URL, adminUrl: process.env.PULSAR_ADMIN_URL };
  await setupDatabase();

  let broker;
  try {
    broker = given.url ? given : await startBroker();
  } catch (error) {
    await teardown(); // Jest does not, after a failed setup.
    throw error;
  }
  process.env.TEST_PULSAR_URL = broker.url;
  if (broker.adminUrl) process.env.TEST_PULSAR_ADMIN_URL = broker.adminUrl;

  globalThis.stopTestBroker = async () => {
    if (given.url) process.env.PULSAR_URL = given.url; // Watch mode sets up again.
    await broker.stop?.();
  };
}
