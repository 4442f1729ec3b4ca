/** A file for HEADRACE_PLUGINS. A test that serves in its own process can read what the task received. */
export const calls = [];

export default {
  tasks: { record: (params, { flow, actor }) => calls.push({ params, flow, userId: actor?.userId }) },
};
