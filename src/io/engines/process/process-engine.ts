import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { nanoid } from 'nanoid'
import { messageOf } from '../../../actors/contract/bide-error.js'
import type {
  Engine,
  EngineCapabilities,
  EngineLaunch,
  EngineProcess,
  Failure,
  Report,
} from '../../../actors/contract/engine.js'
import { findProgram, makeFolder } from '../../files.js'
import { systemClock } from '../../system-clock.js'
import { type Checkpoint, checkpointSchema, Conversation } from './conversation.js'
import { DetachedProcess } from './detached-process.js'
import { endLeftovers } from './end-leftovers.js'
import { PROCESS_LIMITS, type ProcessLimits } from './process-limits.js'
import { runFiles } from './run-files.js'
import { spawnDetached, type Spawned } from './spawn-detached.js'
import type { Translator } from './translator.js'

export interface Invocation {
  /** They follow the program and its first arguments. Other users can read them, so put no secret here. */
  args: string[]
  /** In place of the launch's environment. */
  env?: Record<string, string>
}

export interface ProcessEngineOptions<State> {
  name: string
  /** The agent's name in a sentence, such as "Claude Code". */
  title: string
  capabilities: EngineCapabilities
  /** The program and its first arguments, unless the launch has a `command`. Empty if it must have one. */
  command: string[]
  /** The cure for a missing program, as a sentence. */
  installHint: string
  /** It must pass on `launch.args`. `folder` is private, exists, and is deleted when the process ends. */
  invocation(launch: EngineLaunch, folder: string, state: State): Invocation | Promise<Invocation>
  translator: Translator<State>
  limits?: Partial<ProcessLimits>
  /** It exits sooner if the server of Bide's tools has gone already, so between turns that is ended first. */
  outwaitsToolServer?: boolean
}

/** Makes an engine of a program that speaks JSON lines. Its processes outlive Bide, and a later Bide picks them up. */
export function processEngine<State>(
  options: ProcessEngineOptions<State>,
): Engine & Required<Pick<Engine, 'attach' | 'isInstalled'>> {
  const { name, title, capabilities, translator, outwaitsToolServer } = options
  const host = { title, outwaitsToolServer, clock: systemClock(), limits: { ...PROCESS_LIMITS, ...options.limits } }
  const endStrays = (launch: EngineLaunch): Promise<void> => endLeftovers(launch, host.limits.graceMs)
  return {
    name,
    capabilities,
    endStrays,

    async start(launch, report) {
      await endStrays(launch)
      const previous = translator.schema.safeParse(checkpointSchema.safeParse(launch.previous).data?.state).data
      const state = translator.initial(launch, previous)
      const runId = nanoid(10)
      const spawned = await spawnFor(options, launch, runId, state)
      if ('kind' in spawned) return neverStarted(report, spawned.message, spawned)
      const { identity, exited } = spawned
      const empty = { offset: 0, queued: 0, outbox: [], given: [], inTurn: false, state: null }
      const record: Checkpoint = { format: 1, runId, identity, ...empty }
      const running = new DetachedProcess(new Conversation(translator, state, record, launch), { ...host, report })
      await running.begin(exited)
      return running
    },

    async attach(launch, checkpoint, report) {
      const record = checkpointSchema.safeParse(checkpoint).data
      const state = translator.schema.safeParse(record?.state)
      if (!record || !state.success) {
        await endStrays(launch)
        return neverStarted(report, `Bide could not read its record of the ${title} process, and ended it.`)
      }
      const running = new DetachedProcess(new Conversation(translator, state.data, record, launch), { ...host, report })
      await running.rejoin()
      return running
    },

    isInstalled(env, command) {
      const [program] = command ?? options.command
      return program !== undefined && findProgram(program, env) !== undefined
    },
  }
}

async function spawnFor<State>(
  options: ProcessEngineOptions<State>,
  launch: EngineLaunch,
  runId: string,
  state: State,
): Promise<Spawned | Failure> {
  const { title, installHint } = options
  const [name, ...first] = launch.command ?? options.command
  if (!existsSync(launch.cwd)) {
    return { kind: 'other', message: `The folder ${launch.cwd} does not exist. Create it, then send a message.` }
  }
  if (name === undefined) return { kind: 'missing', message: `${title} has no program to start. ${installHint}` }
  const program = findProgram(name, launch.env, launch.cwd)
  if (!program) {
    const cause = name.includes('/') ? `${name} is not a program that can be run` : `${name} is not on the PATH`
    return { kind: 'missing', message: `${title} was not found: ${cause}. ${installHint}` }
  }
  const files = runFiles(launch.folder, runId)
  try {
    makeFolder(files.folder)
    const { args, env = launch.env } = await options.invocation(launch, files.folder, state)
    return await spawnDetached(program, [...first, ...args], { cwd: launch.cwd, env }, files)
  } catch (error) {
    await rm(files.folder, { recursive: true, force: true }).catch(() => {})
    return { kind: 'other', message: `${title} could not be started: ${messageOf(error).replace(/\.$/, '')}.` }
  }
}

async function neverStarted(report: Report, message: string, failure?: Failure): Promise<EngineProcess> {
  await report([{ type: 'process.exited', message, ...(failure && { failure }) }])
  const nothing = async (): Promise<void> => {}
  return { send: nothing, answer: nothing, interrupt: nothing, close: nothing, detach: () => {} }
}
