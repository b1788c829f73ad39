import type { Refusal } from '../../actors/contract/phone.js'
import type { Core } from '../../actors/extension.js'
import { oneLine } from './draw-need.js'

const KEPT = 100
const MAX_CHARS = 300
const KEY = ['phone', 'refused']

/** What channels and devices were refused. It is no `problem`: a stranger must not be able to raise a banner. */
export class RefusalLog {
  /** Newest first. */
  latest: Refusal[] = []

  constructor(
    private readonly core: Core,
    private readonly log: (text: string) => void,
  ) {}

  load(): void {
    try {
      this.latest = [...JSON.parse(this.core.store.get(KEY) ?? '[]')]
    } catch {
      this.core.problem('The list of what the phone was refused cannot be read, and starts afresh.')
    }
  }

  record(sender: string, cause: string): void {
    const [from, why] = [oneLine(sender, MAX_CHARS), oneLine(cause, MAX_CHARS)]
    const [last] = this.latest
    const times = last?.from === from && last.why === why ? last.times + 1 : 1
    this.latest = [{ at: this.core.clock.now(), from, why, times }, ...this.latest.slice(times > 1 ? 1 : 0, KEPT - 1)]
    if (times === 1) this.log(`refused ${from}: ${why}`)
    // The log has it, and a failing store is reported by those who need it.
    this.core.track(this.core.store.commit([{ key: KEY, value: JSON.stringify(this.latest) }])).catch(() => {})
  }
}
