import type { CommandView, SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { Action } from '../parts/action.js'
import { Time } from '../parts/time.js'
import { Verbatim } from '../parts/verbatim.js'
import { bide } from '../state/connection.js'
import { tick } from '../state/daemon.js'
import { note } from '../state/toast.js'
import { useLoaded } from '../state/use-loaded.js'

/** Each look reads the machine's process table, so it is rare, and never made from a hidden tab. */
const EVERY_TICKS = 5

export function Commands({ session }: { session: SessionView }): VNode {
  const round = Math.floor(tick.value / EVERY_TICKS)
  const isLive = !document.hidden && session.status !== 'stopped' && session.status !== 'archived'
  const load = (): Promise<CommandView[]> => bide().commands({ session: session.id })
  const { value, error, reload } = useLoaded(load, [isLive && round, session.status, session.cards.length])
  const stop = async (id: string): Promise<void> => {
    note((await bide().stopCommand({ id })).text)
    reload()
  }
  return (
    <section>
      <h2>Commands</h2>
      {!value?.length && <p class="faint">{error ?? (value ? 'None is running.' : 'Looking…')}</p>}
      {value?.map(({ id, command, leftover, startedAt, cpuShare, memoryMb }) => (
        <div key={id} class="command">
          <Verbatim text={command} />
          <span class="faint grow">
            {leftover && 'leftover · '}
            <Time at={startedAt} as="ago" />
            {cpuShare !== null && ` · ${Math.round(cpuShare * 100)}% of a core`}
            {memoryMb !== null && ` · ${Math.round(memoryMb)} MB`}
          </span>
          <Action tone="danger" label={`Stop ${command.slice(0, 60)}`} run={() => stop(id)}>
            Stop
          </Action>
        </div>
      ))}
    </section>
  )
}
