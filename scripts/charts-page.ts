import {
  captionOf,
  labelOf,
  readCharts,
  readState,
  type Chart,
  type ChartState,
} from '../inspector/chart/read-chart.js'
import type { Json } from '../src/actors/contract/engine.js'

const MAX_LABEL_LINES = 3

const INTRODUCTION = `# The statecharts

<!-- Generated. Change the machines in src/machines, then run \`npm run charts\`. -->

These charts are generated from the machines that Bide runs, and a test fails when they are stale. \`npm run charts\`
rewrites this page. The [inspector](console.md#the-inspector) draws the same definitions live.

An arrow carries its event and \`[guard]\`; one with only a guard is taken as soon as the guard holds. Arrows from
"any state" belong to the enclosing state. Under each chart is what its states mean, and every transition in the order that
they are tried, also those that change only the context.`

/** The text of docs/charts.md, from what the supervisor's `charts()` gives. */
export function chartsPage(definitions: Record<string, Json>): string {
  const sections = Object.entries(definitions).flatMap(([name, definition]) => {
    const [root, charts] = [readState(definition), readCharts(definition)]
    const head = [`## ${name}`, root.description]
    if (root.type !== 'parallel') return [...head, ...charts.flatMap(partsOf)]
    const regions = charts.flatMap((chart) => [
      `### ${name}: ${chart.root.key}`,
      chart.root.description,
      ...partsOf(chart),
    ])
    return [...head, transitions({ root, states: new Map([[root.id, root]]), arrows: [] }), ...regions]
  })
  return `${[INTRODUCTION, ...sections].filter(Boolean).join('\n\n')}\n`
}

function partsOf(chart: Chart): string[] {
  return [diagram(chart), meanings(chart), transitions(chart)]
}

/** A flowchart, because Mermaid's state diagrams cannot draw an arrow between the insides of two states. */
function diagram({ root, arrows }: Chart): string {
  const idOf = (id: string): string => `s_${id.replace('*', 'any').replace(/\W/g, '_')}`
  const lines = (state: ChartState): string[] => {
    const name = `"${state.isInitial ? '● ' : ''}${captionOf(state)}"`
    if (state.children.length > 0) {
      return [`subgraph ${idOf(state.id)}[${name}]`, ...state.children.flatMap(lines).map(indented), 'end']
    }
    const shapes = {
      choice: `{${name}}`,
      any: `([${name}])`,
      final: `[[${name}]]`,
      state: `(${name})`,
      parallel: `(${name})`,
      history: `((${name}))`,
    }
    return [idOf(state.id) + shapes[state.type]]
  }
  const links = arrows.map(({ from, to, transitions }) => {
    const labels = [...new Set(transitions.map(labelOf))]
    const more = labels.length - MAX_LABEL_LINES
    const shown = [...labels.slice(0, MAX_LABEL_LINES), ...(more > 0 ? [`and ${more} more`] : [])]
    return `${idOf(from)} -->|"${shown.join('<br>')}"| ${idOf(to)}`
  })
  return ['```mermaid', 'flowchart TD', ...[...root.children.flatMap(lines), ...links].map(indented), '```'].join('\n')
}

function meanings({ root, states }: Chart): string {
  const described = [...states.values()].filter((state) => state !== root && state.type !== 'any' && state.description)
  return table(
    ['state', 'means'],
    described.map(({ key, description }) => [code(key), description]),
  )
}

function transitions({ root, states }: Chart): string {
  const rows = [...states.values()]
    .filter(({ type }) => type !== 'any')
    .flatMap((state) =>
      state.transitions.map(({ event, guard, condition, targets, actions }) => [
        state === root ? 'any state' : state.key,
        code(event),
        [code(guard), condition].filter(Boolean).join(': '),
        targets.map((id) => states.get(id)?.key).join(', '),
        actions.map(code).join(', '),
      ]),
    )
  const summary = states.size > 1 ? 'Every transition' : 'What it does where no region has an answer of its own'
  const listed = table(['in', 'event', 'if', 'to', 'actions'], rows)
  return listed && `<details><summary>${summary}</summary>\n\n${listed}\n\n</details>`
}

function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return ''
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

function code(text: string): string {
  return text && `\`${text}\``
}

function indented(line: string): string {
  return `  ${line}`
}
