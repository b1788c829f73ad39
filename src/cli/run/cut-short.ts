import { EXIT_CODES, type Ending } from './ending-of.js'

/** A longer `setTimeout` fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1

export interface Cut {
  signal: AbortSignal
  /** Called once the session exists, so that a run that times out always leaves one to resume. */
  startTimeout(): void
  ending?: Extract<Ending, 'interrupted' | 'terminated' | 'timeout'>
}

/** Turns Ctrl-C, SIGTERM and `--timeout` into one signal, so that a run can end its session's processes first. */
export function cutShort(timeoutMs: number | undefined): Cut {
  const controller = new AbortController()
  const cut: Cut = {
    signal: controller.signal,
    startTimeout: () => void (timeoutMs !== undefined && timeOutIn(timeoutMs)),
  }
  let signalledAt = Infinity
  const onSignal = (ending: 'interrupted' | 'terminated') => (): void => {
    // npm passes on a Ctrl-C that the terminal has already sent. A later one is the person's, who will not wait.
    if (performance.now() - signalledAt > 1000) process.exit(EXIT_CODES[ending])
    signalledAt = Math.min(signalledAt, performance.now())
    cut.ending = ending
    controller.abort()
  }
  process.on('SIGINT', onSignal('interrupted')).on('SIGTERM', onSignal('terminated'))

  const timeOutIn = (ms: number): void => {
    const step = Math.min(ms, LONGEST_TIMER_MS)
    if (ms > 0) return void setTimeout(() => timeOutIn(ms - step), step).unref()
    cut.ending ??= 'timeout'
    controller.abort()
  }
  return cut
}
