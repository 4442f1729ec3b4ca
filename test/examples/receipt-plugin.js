/** The handler that the AsyncTask example names. */
export const receipts = [];

export default { tasks: { sendReceipt: (params) => receipts.push(params) } };
