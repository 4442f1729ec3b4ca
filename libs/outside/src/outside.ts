/** What the nodes that reach outside share in one process. */
export type Outside = object;
