import type { Step } from 'bide/client'
import { useEffect, useState } from 'preact/hooks'
import { bide, connection } from '../state/connection.js'
import { attempt } from '../state/toast.js'

const PAGE = 500
/** What one tab keeps of one owner. It is more than the daemon stores. */
const MAX_STEPS = 2000

/** An owner's stored steps and then its live ones, oldest first. Give the component a key, as the owner must not change. */
export function useHistory(owner: string | null): readonly Step[] {
  const [steps, setSteps] = useState<readonly Step[]>([])
  const isOpen = connection.value === 'open'
  useEffect(() => {
    if (!owner || !isOpen) return undefined
    const add = (more: Step[]): void =>
      setSteps((known) => {
        const bySeq = new Map([...known, ...more].map((step) => [step.seq, step]))
        return [...bySeq.values()].sort((a, b) => a.seq - b.seq).slice(-MAX_STEPS)
      })
    const stop = bide().watchSteps((step) => step.owner === owner && add([step]))
    void attempt(async () => {
      let before: number | undefined
      do {
        const page = await bide().history({ owner, before, limit: PAGE })
        add(page)
        before = page[0]?.seq
      } while (before !== undefined && before > 1)
    })
    return stop
  }, [isOpen])
  return steps
}
