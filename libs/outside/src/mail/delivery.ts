export const MESSAGE_LIMITS = {
  recipients: 100,
  attachments: 20,
  attachmentBytes: 16 * 2 ** 20,
  /** Below the 5 MiB that Pulsar takes by default. */
  topicBytes: 4 * 2 ** 20,
} as const;

/** The built-in task handlers. Each task is one message to one recipient, so that each has attempts of its own. */
export const DELIVERY_TASKS = { email: 'headrace.email', gateway: 'headrace.gateway' } as const;
