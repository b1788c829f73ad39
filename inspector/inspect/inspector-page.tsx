import type { Step } from 'bide/client'
import type { VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { statePath } from '../chart/state-value.js'
import { scenarioFile } from '../scenario/scenario-file.js'
import { bide, connection } from '../state/daemon-link.js'
import { tick } from '../state/daemon-status.js'
import { sessions } from '../state/live-sessions.js'
import { hrefOf } from '../state/route.js'
import { attempt, note } from '../state/toast.js'
import { useLoaded } from '../state/use-loaded.js'
import { Action } from '../widgets/action-button.js'
import { Empty, saveFile } from '../widgets/elements.js'
import { ActorTree, nameOf } from './actor-list.js'
import { ActorPanes } from './actor-panes.js'
import { HistorySlider } from './history-slider.js'
import { StatelyButton } from './stately-button.js'
import { StepPanel } from './step-panel.js'

const PAGE = 500
/** What one tab keeps of one owner. It is more than the daemon stores. */
const MAX_STEPS = 2000

/** An owner's stored steps and then its live ones, oldest first. Give the component a key, as the owner must not change. */
function useHistory(owner: string | null): readonly Step[] {
  const [steps, setSteps] = useState<readonly Step[]>([])
  const isOpen = connection.value === 'open'
  useEffect(() => {
    if (!owner || !isOpen) return undefined
    const add = (more: Step[]): void =>
      setSteps((known) => {
        const bySeq = new Map([...known, ...more].map((step) => [step.seq, step]))
        // A run of activity stands for the steps before it.
        for (const { seq, run } of more)
          for (const earlier of run ? bySeq.keys() : [])
            if (earlier < seq && earlier > seq - (run?.count ?? 0)) bySeq.delete(earlier)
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

/** The root keeps no history, so it is read again. */
const ROOT_EVERY_TICKS = 5

/** `path` is an actor's id without the root's, or `root`. Without one, the session that changed last is shown. */
export function InspectorPage({ path }: { path: string | null }): VNode {
  const [latest] = useState(() => [...sessions.peek().values()].sort((a, b) => b.updatedAt - a.updatedAt)[0]?.id)
  const asked = path ?? latest ?? 'root'
  const current = asked === 'root' ? '' : asked
  const [owner = ''] = current.split('/')
  const seen = useRef(new Set<string>()).current
  if (sessions.value.has(owner)) seen.add(owner)
  else if (seen.has(owner)) {
    return (
      <div class="inspector">
        <ActorTree current="deleted" shown={[]} />
        <Empty title="This session has been deleted" />
      </div>
    )
  }
  return <Inspector key={owner} owner={owner} current={current} />
}

function Inspector({ owner, current }: { owner: string; current: string }): VNode {
  const charts = useLoaded(() => bide().charts(), [])
  const stored = useLoaded(
    () => bide().actors({ owner: owner || undefined }),
    [!owner && Math.floor(tick.value / ROOT_EVERY_TICKS)],
  )
  const steps = useHistory(owner || null)
  const [pinned, setPinned] = useState<number | null>(null)
  const at =
    pinned === null
      ? steps.length - 1
      : Math.max(
          0,
          steps.findIndex(({ seq }) => seq === pinned),
        )
  const actors = steps[at]?.actors ?? stored.value ?? []
  const id = current ? `root/${current}` : 'root'
  // A hold or probe that has ended gives way to its session.
  const actor = actors.find((each) => each.id === id) ?? actors[0]
  const definition = actor && charts.value?.[actor.machine]
  const session = sessions.value.get(owner)
  const save = async (name: string): Promise<void> => {
    const { text, gaps } = await scenarioFile(bide(), owner, steps)
    saveFile(`${name}.scenario.yaml`, text)
    if (gaps.length > 0) note(`The replay may differ, as a scenario cannot hold ${gaps.join('; ')}.`)
  }
  const state = statePath(actor?.value)
  const head = (
    <header class="pane-head">
      <h1 class="clip">
        {session && <a href={hrefOf('session', owner)}>{session.name}</a>}
        {actor && actor.machine !== 'session' && `${session ? ' / ' : ''}${nameOf(actor)}`}
        {!actor && !session && 'Inspector'}
      </h1>
      {actor && <span class={`chip is-${state.split('.')[0]}`}>{state}</span>}
      {pinned !== null && <span class="faint">in the past</span>}
      <span class="grow" />
      <span class="actions">
        {session && <Action run={() => save(session.name)}>Save as scenario</Action>}
        <StatelyButton />
      </span>
    </header>
  )
  return (
    <div class="inspector">
      <ActorTree current={actor?.id.replace(/^root\/?/, '') ?? current} shown={owner ? actors : []} />
      {actor && definition ? (
        <ActorPanes
          key={actor.machine}
          {...{ definition, actor, head }}
          steps={steps.slice(0, at + 1)}
          isLive={pinned === null}
          slider={<HistorySlider steps={steps} at={at} isLive={pinned === null} onPick={setPinned} />}
          events={<StepPanel steps={steps} at={at} actor={actor} onPick={setPinned} />}
        />
      ) : (
        <div class="pane">
          {head}
          <Empty
            title={charts.error ?? stored.error ?? (stored.value && charts.value ? 'This actor has ended' : 'Loading…')}
          />
        </div>
      )}
    </div>
  )
}
