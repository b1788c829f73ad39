import { readFileSync, writeFileSync } from 'node:fs'
import type { Answer, EngineEvent, EngineLaunch, Request } from '../../../../src/actors/contract/engine.js'
import { claudeEngine, claudeInvocation } from '../../../../src/io/engines/claude/claude-engine.js'
import { claudeTranslator } from '../../../../src/io/engines/claude/claude-translator.js'
import { Conversation } from '../../../../src/io/engines/process/conversation.js'
import { processEngine } from '../../../../src/io/engines/process/process-engine.js'
import type { Wire } from '../../../../src/io/engines/process/translator.js'
import { claudeSandbox } from '../../../support/claude-sandbox.js'
import { driveEngine, type DrivenEngine } from '../../../support/drive-engine.js'
import type { ModelMock, Script } from '../../../support/model-mock.js'

/** One line of a fixture: something that the CLI wrote, or that Bide did. */
export type Moment = { now: number } & (
  | { runId: string }
  | { read: Record<string, unknown> }
  | { send: { id: string; text: string } }
  | { answer: [Request, Answer] }
  | { interrupt: true }
)

interface Story {
  script: Script
  args?: string[]
  env?: Record<string, string>
  /** What happens after the first message. By default, the turn runs to its end. */
  drive?(claude: DrivenEngine, model: ModelMock): Promise<unknown>
}

/** Bulk that says nothing of the protocol, or that describes the machine. */
const SCRUBBED = new Set(
  `commands agents models skills slash_commands plugins tools capabilities account memory_paths usage modelUsage
  subagent_stats available_output_styles messaging_socket_path host_worded_asks host_worded_ask_rules`.split(/\s+/),
)

/** A fixture's moments. With `BIDE_RECORD=1` the story is first played to the real CLI, and the fixture written anew. */
export async function recording(name: string, story: Story): Promise<Moment[]> {
  const file = new URL(`fixtures/${name}.jsonl`, import.meta.url)
  if (process.env.BIDE_RECORD) writeFileSync(file, await record(story))
  const lines = readFileSync(file, 'utf8').trim().split('\n')
  return lines.map((line) => JSON.parse(line))
}

/** Runs the translator over moments, with its state passed through JSON at each step, as after a restart. */
export function replay(moments: Moment[], { thenWaitMs = 0 } = {}) {
  const launch: EngineLaunch = { sessionId: 's', cwd: '/', env: { TZ: 'UTC' }, args: [], instructions: '', folder: '/' }
  const runId = moments.flatMap((moment) => ('runId' in moment ? moment.runId : []))[0] ?? 'run'
  const empty = { offset: 0, queued: 0, outbox: [], given: [], inTurn: false, state: null }
  const record = { format: 1 as const, runId, identity: { pid: 2, startedAt: '' }, ...empty }
  let state = claudeTranslator.initial(launch, undefined)
  const events: EngineEvent[] = []
  const written: Record<string, unknown>[] = []
  const step = (now: number, act: (talk: Conversation<typeof state>, wire: Wire) => void): void => {
    state = claudeTranslator.schema.parse(JSON.parse(JSON.stringify(state)))
    const talk = new Conversation(claudeTranslator, state, record, launch)
    const { lines, abort, events: emitted } = talk.step({ now, stderr: () => '' }, (wire) => act(talk, wire))
    events.push(...emitted)
    if (abort) events.push({ type: 'process.exited', message: abort.message, failure: abort })
    written.push(...lines.map(({ text }) => JSON.parse(text)))
  }
  for (const moment of moments) {
    step(moment.now, (talk, wire) => {
      if ('runId' in moment) claudeTranslator.open(state, wire)
      else if ('read' in moment) talk.readLine(JSON.stringify(moment.read), wire)
      else if ('send' in moment) talk.send(moment.send, wire)
      else if ('answer' in moment) claudeTranslator.answer(state, ...moment.answer, wire)
      else talk.interrupt(wire, 15_000)
    })
  }
  const end = (moments.at(-1)?.now ?? 0) + thenWaitMs
  if ((claudeTranslator.dueAt?.(state) ?? Infinity) <= end) step(end, (_, wire) => claudeTranslator.tick?.(state, wire))
  const all = <Type extends EngineEvent['type']>(type: Type) =>
    events.filter((event): event is Extract<EngineEvent, { type: Type }> => event.type === type)
  return { events, written, all }
}

async function record({
  script,
  args = [],
  env,
  drive = (claude) => claude.next('turn.ended'),
}: Story): Promise<string> {
  const sandbox = await claudeSandbox(script)
  Object.assign(sandbox.env, env)
  const moments: Moment[] = []
  const real = claudeTranslator
  const engine = processEngine<ReturnType<typeof real.initial>>({
    name: 'claude',
    title: 'Claude Code',
    command: ['claude'],
    installHint: '',
    capabilities: claudeEngine().capabilities,
    invocation: claudeInvocation,
    translator: {
      ...real,
      open(state, wire) {
        moments.push({ now: wire.now, runId: wire.runId })
        real.open(state, wire)
      },
      read(state, read, wire) {
        moments.push({ now: wire.now, read })
        return real.read(state, read, wire)
      },
      send(state, send, wire) {
        moments.push({ now: wire.now, send })
        real.send(state, send, wire)
      },
      answer(state, request, answer, wire) {
        moments.push({ now: wire.now, answer: [request, answer] })
        real.answer(state, request, answer, wire)
      },
      interrupt(state, wire) {
        moments.push({ now: wire.now, interrupt: true })
        talk.interrupt(wire, 15_000)
      },
    },
  })
  const claude = await driveEngine(engine, sandbox, { args })
  await claude.process.send({ id: 'm1', text: 'Go' })
  await drive(claude, sandbox.model)
  await claude.process.close()
  const lines = moments.map((moment) => JSON.stringify(moment, (key, value) => (SCRUBBED.has(key) ? undefined : value)))
  const dashed = sandbox.root.replace(/\W/g, '-')
  return `${lines.join('\n').replaceAll(sandbox.root, '/sandbox').replaceAll(dashed, '-sandbox')}\n`
}
