const LONGEST_CYCLE = 5
export const LOOP_ROUNDS = 5

/** A tool call that has ended. */
export interface EndedCall {
  name: string
  /** Its shell command, or else the engine's summary of it. */
  input: string
  isShell: boolean
  failed: boolean
  /** Undefined if the engine does not say. */
  output: string | undefined
}

export interface Loop {
  /** One round of it. */
  calls: Pick<EndedCall, 'name' | 'input'>[]
  /** It looks at something that may change by itself. */
  isPolling: boolean
}

/** A summary names an edit's file and not its change, so two edits that look the same are not. */
const EDITS = /edit|write|patch|replace|change|create|insert/i
const BIDES_WAIT = /bide.*wait$|^wait$/i
const POLLS = /\b(sleep|curl|wget|gh|glab|kubectl|docker|ps|pgrep|tail|squeue)\b|status|(Task|Bash)Output/i
/** When one call of a batch fails, Claude Code gives this as the result of all the others. */
const NEVER_RAN = /^<tool_use_error>(Sibling tool call errored|Cancelled: parallel tool call)/
/** How long something took, and the time of day, differ in results that are otherwise the same. */
const TIMINGS = /\b\d+(\.\d+)? ?(m?s|seconds?)\b|\b\d\d:\d\d:\d\d(\.\d+)?|(?<=duration_ms:? )[\d.]+/g

/** FNV-1a with the length, so that no result is kept. */
function fingerprint(text: string): string {
  let hash = 0x811c9dc5
  for (let at = 0; at < text.length; at += 1) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193)
  return `${text.length}.${hash >>> 0}`
}

/** Whether something may have changed that the call's words and result do not show. */
function mayBeProgress({ name, isShell, failed, output }: EndedCall): boolean {
  return !isShell && !failed && (output === undefined || EDITS.test(name) || BIDES_WAIT.test(name))
}

/** Follows the calls of one turn, for a short cycle of the same calls with the same results. */
export class LoopFinder {
  #recent: (Loop['calls'][number] & { mark: string })[] = []
  readonly #found = new Set<string>()

  /** Gives the loop that this call completes, once for each. */
  note(call: EndedCall): Loop | undefined {
    if (mayBeProgress(call)) return void (this.#recent = [])
    const { name, input, failed, output = '' } = call
    if (NEVER_RAN.test(output)) return undefined
    const mark = fingerprint([name, input, failed, output.replace(TIMINGS, '')].join('\0'))
    const recent = [...this.#recent, { name, input: input.slice(0, 200), mark }].slice(-LONGEST_CYCLE * LOOP_ROUNDS)
    this.#recent = recent
    for (let length = 1; length * LOOP_ROUNDS <= recent.length; length += 1) {
      const rounds = recent.slice(-length * LOOP_ROUNDS)
      if (!rounds.every(({ mark }, at) => mark === rounds[at % length]?.mark)) continue
      const calls = rounds.slice(0, length).map(({ name, input }) => ({ name, input }))
      const words = calls.map(({ name, input }) => `${name} ${input}`)
      // It is the same loop wherever in its round it is met.
      const key = words.toSorted().join('\0')
      if (this.#found.has(key)) return undefined
      this.#found.add(key)
      return { calls, isPolling: words.some((text) => POLLS.test(text)) }
    }
    return undefined
  }
}
