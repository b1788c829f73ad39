export interface Deferred {
  promise: Promise<void>
  resolve: () => void
}

/** Node 20 has no `Promise.withResolvers`. */
export function deferred(): Deferred {
  let resolve = (): void => {}
  const promise = new Promise<void>((settle) => (resolve = settle))
  return { promise, resolve }
}
