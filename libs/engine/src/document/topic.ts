import { z } from 'zod';

/** A Pulsar topic, in one spelling: `orders` and `persistent://public/default/orders` are the same. */
export const topicSchema = z
  .string()
  .max(255)
  .regex(
    /^((persistent:\/\/)?[-=:.\w]+\/[-=:.\w]+\/)?[-=:.\w]+$/,
    'Expected a topic such as orders or persistent://tenant/namespace/orders',
  )
  .transform((topic) => {
    const path = topic.replace(/^persistent:\/\//, '').replace(/^public\/default\//, '');
    return path.includes('/') ? `persistent://${path}` : path;
  });
