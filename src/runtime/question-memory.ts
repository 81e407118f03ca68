import type { Clock } from "../base/clock.ts";
import { QUESTION_LIFE } from "./writes/consent.ts";

/**
 * Counts the memory of the questions whose request has ended, as it does in revision 2026-07-28. Each keeps its call's
 * arguments until it is answered or expires, so it counts towards the limit on open requests' memory.
 */
export class QuestionMemory {
  bytes = 0;
  private readonly held = new Map<string, { bytes: number; callOff(): void }>();

  constructor(private readonly clock: Clock) {}

  hold(id: string, bytes: number): void {
    this.held.set(id, { bytes, callOff: this.clock.after(QUESTION_LIFE, () => this.release(id)) });
    this.bytes += bytes;
  }

  release(id: string): void {
    const question = this.held.get(id);
    question?.callOff();
    this.bytes -= question?.bytes ?? 0;
    this.held.delete(id);
  }
}
