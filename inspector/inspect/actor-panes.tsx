import { signal } from '@preact/signals'
import type { ActorView, Json, Step } from 'bide/client'
import type { ComponentChildren, VNode } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import { ChartView } from '../chart/chart-view.js'
import { activeStates, type Chart, readCharts, takenIn, type Transition } from '../chart/read-chart.js'
import { innermost } from '../chart/state-value.js'
import { bide } from '../state/daemon-link.js'
import { daemonTime, settings } from '../state/daemon-status.js'
import { useLoaded } from '../state/use-loaded.js'
import { asObject } from '../widgets/json-values.js'
import { Explanation, waysOutOf } from './explanation.js'

const TABS = ['Explanation', 'Events and context'] as const
const tab = signal<(typeof TABS)[number]>('Explanation')

interface Props {
  definition: Json
  actor: ActorView
  /** Up to the one that is shown. */
  steps: readonly Step[]
  isLive: boolean
  head: ComponentChildren
  slider: ComponentChildren
  events: ComponentChildren
}

/** An actor's chart, one parallel region at a time so that each can be read, beside its explanation. Give it a key. */
export function ActorPanes({ definition, actor, steps, isLive, head, slider, events }: Props): VNode | null {
  const charts = useMemo(() => readCharts(definition), [])
  const [{ chart, pickedId }, choose] = useState<{ chart: Chart | undefined; pickedId?: string }>({ chart: charts[0] })
  const [pointed, setPointed] = useState<Transition | null>(null)
  const step = steps.at(-1)
  const [, owner, child] = actor.id.split('/')
  const asked = JSON.stringify(actor.value)
  const { value: answer } = useLoaded(
    // A step of an older release may be in a state that is gone, and then there is nothing to explain.
    async () => ({
      asked,
      explained: await bide()
        .explain({ owner, child, step: isLive ? undefined : step?.seq })
        .catch(() => undefined),
    }),
    [step?.seq, isLive, asked, settings.value],
  )
  if (!chart) return null
  const explained = answer?.asked === asked ? answer.explained : undefined
  const hasRegions = asObject(definition).type === 'parallel'
  const valueOf = ({ root }: Chart, of: ActorView | undefined): Json | undefined =>
    hasRegions ? asObject(of?.value)[root.key] : of?.value
  const active = activeStates(chart.root, valueOf(chart, actor))
  const picked = chart.states.get(pickedId ?? '')
  const moved = lastMove(steps, actor.id, chart, (of) => valueOf(chart, of))
  const taken = takenIn(chart, moved?.transitions ?? [])
  // An open request shows as `surfaced`, while the status region stays where it was.
  const requests = chart.root.id === 'session.status' && charts.find(({ root }) => root.key === 'request')
  const covering =
    requests && valueOf(requests, actor) === 'requestOpen' ? requests.states.get('requestOpen') : undefined
  const ways = [
    ...(requests && covering && !picked ? waysOutOf(requests, undefined, [covering], explained) : []),
    ...waysOutOf(chart, picked, active, explained),
  ]
  const next = waysOutOf(chart, undefined, active, explained).find(({ now }) => now?.dueAt)
  const own = ways.map(({ transition }) => transition).filter((it) => picked?.transitions.includes(it))
  return (
    <>
      <div class="pane">
        {head}
        {hasRegions && (
          <div class="regions" role="group" aria-label="Parallel regions">
            {charts.map((region) => (
              <button
                key={region.root.id}
                aria-pressed={region === chart}
                title={region.root.description}
                onClick={() => choose({ chart: region })}
              >
                {region.root.key} <span class="faint">{innermost(valueOf(region, actor)).join(', ')}</span>
              </button>
            ))}
          </div>
        )}
        <ChartView
          key={chart.root.id}
          {...{ chart, active, taken, picked }}
          next={next ? [next.transition] : []}
          asked={pointed ? [pointed] : own}
          onPick={(id) => (choose({ chart, ...(id !== pickedId && { pickedId: id }) }), (tab.value = 'Explanation'))}
        />
        {slider}
      </div>
      <aside class="step-panel pane" aria-label="About this actor">
        <div class="tabs">
          {TABS.map((name) => (
            <button key={name} aria-pressed={name === tab.value} onClick={() => (tab.value = name)}>
              {name}
            </button>
          ))}
        </div>
        {tab.value === 'Explanation' ? (
          <Explanation
            {...{ chart, actor, explained, ways, covering, active, taken, picked }}
            since={moved?.at}
            then={isLive ? undefined : step?.at}
            now={daemonTime()}
            onPoint={setPointed}
          />
        ) : (
          events
        )}
      </aside>
    </>
  )
}

/** Most events change only the context, so the mark stays on the last step that moved this actor in this chart. */
function lastMove(
  steps: readonly Step[],
  actor: string,
  chart: Chart,
  valueOf: (of: ActorView | undefined) => Json | undefined,
): Pick<Step, 'at' | 'transitions'> | undefined {
  const movesIn = (step: Step): Step['transitions'] =>
    step.transitions.filter((taken) => taken.actor === actor && taken.targets.some((id) => chart.states.has(id)))
  const placeAt = (at: number): string | undefined =>
    JSON.stringify(valueOf(steps[at]?.actors.find(({ id }) => id === actor)))
  const step = steps.findLast((each, at) => movesIn(each).length > 0 && (each.rule || placeAt(at) !== placeAt(at - 1)))
  return step && { at: step.at, transitions: movesIn(step) }
}
