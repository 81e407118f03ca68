/** Takes one line for the operator. It never reaches stdout. */
export type Log = (message: string) => void;
