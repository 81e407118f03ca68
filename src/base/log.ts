/** Writes one line for the operator. It never goes to stdout, which is kept for the protocol. */
export type Log = (message: string) => void;
