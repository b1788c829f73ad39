import type { Engine, EngineLaunch } from '../../actors/contract/engine.js'

/** What the agent's model does next: end its turn with these words, or run a shell command. */
export type ModelMove = { say: string } | { shell: string; background?: boolean }

/** Stands in for the model. `heard` is all that it was given in this call: the instructions and the conversation. */
export type ScriptedModel = (heard: string) => Promise<ModelMove>

export interface ConformanceSubject {
  engine: Engine
  /** `cwd` is an empty folder. With `env` and the rest, the agent must call the scripted model. */
  launch: Pick<EngineLaunch, 'cwd' | 'env'> & Partial<Pick<EngineLaunch, 'command' | 'args' | 'model'>>
  cleanUp?(): void | Promise<void>
}

export interface ConformanceCheck {
  name: string
  /** Rejects with the broken rule and the events so far. It is `skipped` if the engine does not claim the ability. */
  run(): Promise<'passed' | 'skipped'>
}
