/** What a watch looks at, with all that is relative made absolute, so that it means the same after a restart. */
export type Subject =
  | { kind: 'command'; command: string; everySeconds: number }
  | { kind: 'url'; url: string }
  | { kind: 'checks'; of: { commit: string } | { pull: number } }
  | { kind: 'review'; pull: number }
  | { kind: 'session'; id: string }

/** What a look leaves for the next one, such as the comments that were there already. */
export type Memory = string[] | null

/** What one look found. A stranger's words in `saw` are quoted and cut. */
export interface Sight {
  /** `failing` may pass, and `broken` will not. `unsure` is met unless the next look, which comes soon, differs. */
  outcome: 'met' | 'unmet' | 'unsure' | 'failing' | 'broken'
  saw: string
  memory?: Memory
  /** A rate limit allows no look before this. */
  notBefore?: number
}

/** Where a look is made from: the folder and the environment of a session that waits for it. */
export interface Viewpoint {
  cwd: string
  env: Record<string, string>
  now(): number
  /** Aborts when nobody waits for the look any more. */
  signal: AbortSignal
}

/** Ends a look from any depth. */
export class LookEnded extends Error {
  constructor(readonly sight: Sight) {
    super(sight.saw)
  }
}
