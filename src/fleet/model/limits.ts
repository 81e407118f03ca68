// When a CPU, a memory or a disk counts as full. Each is in percent used.

/** There is little to spare: guests begin to wait for a host's CPU, and memory squeezes out its caches. */
export const TIGHT = 85;
/** A CPU has run out. A memory that read this just before a kill was at its limit, since readings are seconds apart. */
export const SATURATED = 90;
/** A memory or a disk is full by any measure, whatever threshold was set for it. */
export const NEARLY_FULL = 95;
/** A memory or a disk does harm however briefly it stays here: writes fail, and processes are killed. */
export const EXHAUSTED = 98;
/** Nothing is left. A forecast counts the days up to this. */
export const FULL = 100;
