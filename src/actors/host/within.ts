import type { Clock } from '../contract/clock.js'

/** What `ask` gives within `ms`. Undefined if it is slower, or throws. */
export async function within<Result>(
  clock: Clock,
  ms: number,
  ask: (signal: AbortSignal) => Result | Promise<Result>,
): Promise<Result | undefined> {
  const controller = new AbortController()
  let cancel = (): void => {}
  const timeUp = new Promise<undefined>((resolve) => {
    cancel = clock.at(clock.now() + ms, () => {
      resolve(undefined)
      controller.abort()
    })
  })
  try {
    return await Promise.race([ask(controller.signal), timeUp])
  } catch {
    return undefined
  } finally {
    cancel()
  }
}
