import { useEffect, useState } from 'preact/hooks'
import { connection } from './daemon-link.js'
import { messageOf } from './toast.js'

export interface Loaded<Value> {
  value: Value | undefined
  error: string | null
  reload(): void
}

/**
 * Asks the daemon whenever `inputs` change or the connection returns, and `againMs` after each answer or failure.
 * The last value stays meanwhile.
 */
export function useLoaded<Value>(load: () => Promise<Value>, inputs: unknown[], againMs?: number): Loaded<Value> {
  const [state, setState] = useState<{ value?: Value; error?: string }>({})
  const [round, setRound] = useState(0)
  const isOpen = connection.value === 'open'
  useEffect(() => {
    if (!isOpen) return undefined
    let isCurrent = true
    load().then(
      (value) => isCurrent && setState({ value }),
      (error: unknown) => isCurrent && setState(({ value }) => ({ value, error: messageOf(error) })),
    )
    return () => void (isCurrent = false)
  }, [...inputs, isOpen, round])
  const reload = (): void => setRound((count) => count + 1)
  useEffect(() => {
    if (againMs === undefined || !('value' in state)) return undefined
    const timer = setTimeout(reload, againMs)
    return () => clearTimeout(timer)
  }, [state])
  return { value: state.value, error: state.error ?? null, reload }
}
