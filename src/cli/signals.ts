/** Runs `action` for each signal that asks the program to end. */
export function onStopSignal(action: () => void): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, action);
}
