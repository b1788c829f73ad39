/** The only source of time for the actors. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number
  /** Calls back once, at `dueAt` or as soon after as it can, and never before returning. Returns its cancel. */
  at(dueAt: number, callback: () => unknown): () => void
  /** How long the machine has slept since this clock was made. It only grows. */
  sleptMs?(): number
}
