import { Headrace } from 'headrace';
import { DataSource, EntitySchema } from 'typeorm';
import { cleanUp, install, messageFlow, orderFlow, sendForeign } from './installation.js';

afterEach(cleanUp);

const entity = (name, tableName) =>
  new EntitySchema<{ id: number; ref: string }>({
    name,
    tableName,
    columns: { id: { type: 'int', primary: true, generated: true }, ref: { type: 'text' } },
  });

test.each([
  ['runs flows itself', true],
  ['leaves them to a runner process', false],
])('an application attached with pulsarUrl %s', async (_, runner) => {
  const site = await install();
  const pulsar = { url: process.env.TEST_PULSAR_URL };
  const topic = `${site.prefix}payments`;
  const entities = [entity('Order', 'orders'), entity('Effect', 'effect')];
  const dataSource = await new DataSource({ type: 'postgres', url: site.db.url, entities }).initialize();
  const headrace = await Headrace.attach(dataSource, {
    entities,
    flows: [orderFlow, messageFlow(topic)],
    pulsarUrl: pulsar.url,
    topicPrefix: site.prefix,
    runner,
    logger: { info() {}, warn() {}, error() {} },
  });
  try {
    if (!runner) await site.start('runner');
    await dataSource.getRepository('Order').save({ ref: 'order' });
    await sendForeign(pulsar, topic, [{ json: { ref: 'payment' } }]);
    await site.expectEffects(['order', 'payment']);
  } finally {
    await headrace.close();
    await dataSource.destroy();
  }
});
