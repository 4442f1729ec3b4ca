/** A plugin whose task prints a line of JSON, and fails its first attempt if it is told to. */
export default {
  tasks: {
    note({ ref, flaky }, { attempt }) {
      if (flaky && attempt === 1) throw new Error('Not yet');
      console.log(JSON.stringify({ noted: ref, attempt }));
    },
  },
};
