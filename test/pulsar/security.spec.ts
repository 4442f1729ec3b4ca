import { startSecurePulsar } from '../support/pulsar.js';
import { until } from '../support/until.js';
import { cleanUp, healthOf, install, logOf, orderFlow, untilBroker } from './installation.js';

let pulsar;
beforeAll(async () => void (pulsar = await startSecurePulsar()), 180_000);
afterEach(cleanUp);
afterAll(() => pulsar?.stop());

async function serveWith(changes) {
  const settings = {
    PULSAR_URL: pulsar.url,
    PULSAR_TOKEN: pulsar.token,
    PULSAR_TRUST_CERTS_FILE: pulsar.trustCertsFile,
    ...changes,
  };
  const site = await install(settings);
  const service = await site.start('serve');
  await service.publish(orderFlow);
  await service.data('POST', '/Order/createOne', { ref: 'order' });

  async function expectCleanEnd() {
    const replies = await Promise.all(['/health/ready', '/metrics'].map((path) => service.get(path)));
    expect(await service.stop()).toBe(0);
    const shown = JSON.stringify([logOf(service), replies.map(({ text }) => text)]);
    expect(shown).not.toContain((settings.PULSAR_TOKEN || pulsar.token).split('.').at(-1));
  }
  return { site, service, expectCleanEnd };
}

test.each([
  ['a token and a trusted certificate', () => ({})],
  [
    'another host name, if that check is off',
    () => ({ PULSAR_URL: pulsar.wrongHostUrl, PULSAR_VALIDATE_HOSTNAME: 'false' }),
  ],
])('flows run with %s', async (_, changes) => {
  const { site, service, expectCleanEnd } = await serveWith(changes());
  await untilBroker('up', service);
  await site.expectEffects(['order']);
  await expectCleanEnd();
});

test.each([
  ['a missing token', () => ({ PULSAR_TOKEN: '' }), 'may need PULSAR_TOKEN'],
  ['a wrong token', () => ({ PULSAR_TOKEN: `${pulsar.token}AAAA` }), 'may have refused PULSAR_TOKEN'],
  ['an untrusted certificate', () => ({ PULSAR_TRUST_CERTS_FILE: '' }), 'not be trusted (PULSAR_TRUST_CERTS_FILE)'],
  ['a wrong host name', () => ({ PULSAR_URL: pulsar.wrongHostUrl }), 'the host name in PULSAR_URL'],
])('readiness and the log name the likely cause of %s', async (_, changes, cause) => {
  const { site, service, expectCleanEnd } = await serveWith(changes());
  await until('the failure is logged', () => logOf(service).some(({ error }) => error?.includes(cause)));
  expect(await healthOf(service)).toMatchObject({
    status: 'degraded',
    broker: { status: 'down', reason: expect.stringContaining(cause) },
  });
  await expectCleanEnd();
  expect([await site.effects(), await site.count('headrace.flow_event')]).toEqual([[], 1]);
});

test('a certificate file that cannot be read stops the start', async () => {
  await expect(serveWith({ PULSAR_TRUST_CERTS_FILE: 'absent.pem' })).rejects.toThrow(
    /Exited with 1[^]*PULSAR_TRUST_CERTS_FILE: cannot read absent.pem/,
  );
});
