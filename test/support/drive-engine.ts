import { once } from 'node:events'
import { join } from 'node:path'
import type { Engine, EngineEvent, EngineLaunch, EngineProcess, Json } from '../../src/actors/contract/engine.js'
import { onTestFinished } from 'vitest'
import type { EngineSandbox } from './engine-sandbox.js'
import { realOwnership } from './real-ownership.js'

type EventOf<Type> = Extract<EngineEvent, { type: Type }>

export interface DrivenEngine {
  process: EngineProcess
  launch: EngineLaunch
  events: EngineEvent[]
  checkpoint: Json
  /** The next event of this type that no earlier call returned. It rejects if the process exits first. */
  next<Type extends EngineEvent['type']>(type: Type): Promise<EventOf<Type>>
  all<Type extends EngineEvent['type']>(type: Type): EventOf<Type>[]
}

/** Starts an engine, or with `attachTo` picks one up, and records what it reports. It is closed when the test ends. */
export async function driveEngine(
  engine: Engine,
  sandbox: EngineSandbox,
  { attachTo, ...overrides }: Partial<EngineLaunch> & { attachTo?: Json } = {},
): Promise<DrivenEngine> {
  const { cwd, env, data } = sandbox
  const launch = {
    sessionId: 's1',
    cwd,
    env,
    args: [],
    instructions: '',
    folder: join(data, 's1'),
    ownership: realOwnership(),
    ...overrides,
  }
  const events: EngineEvent[] = []
  const taken = new Map<string, number>()
  const reports = new EventTarget()
  const all = <Type>(type: Type) => events.filter((event): event is EventOf<Type> => event.type === type)
  const next = async <Type extends string>(type: Type): Promise<EventOf<Type>> => {
    const index = taken.get(type) ?? 0
    taken.set(type, index + 1)
    while (all(type).length <= index) {
      const [exit] = all('process.exited' as const)
      if (exit) throw new Error(`No ${type} came: ${exit.message}`)
      await once(reports, 'report')
    }
    return all(type)[index]!
  }
  const driven = { launch, events, checkpoint: attachTo ?? null, next, all }
  const report = async (batch: EngineEvent[], checkpoint?: Json): Promise<void> => {
    events.push(...batch)
    if (checkpoint !== undefined) driven.checkpoint = checkpoint
    reports.dispatchEvent(new Event('report'))
  }
  const process = await (attachTo === undefined
    ? engine.start(launch, report)
    : engine.attach!(launch, attachTo, report))
  onTestFinished(() => process.close())
  return Object.assign(driven, { process })
}
