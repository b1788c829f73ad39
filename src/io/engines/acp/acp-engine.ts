import {
  type Engine,
  type EngineCapabilities,
  type EngineLaunch,
  NO_CAPABILITIES,
} from '../../../actors/contract/engine.js'
import { type Invocation, processEngine } from '../process/process-engine.js'
import { checkVersion, type TESTED_VERSIONS } from '../process/check-version.js'
import { acpTranslator } from './acp-translator.js'
import type { Dialect } from './dialect.js'

const title = 'The ACP agent'

const capabilities: EngineCapabilities = {
  ...NO_CAPABILITIES,
  // An unknown agent's limit is unknown. Most keep the 60 s of their MCP library.
  maxToolCallMs: 50_000,
}

/** Any agent that speaks the Agent Client Protocol on its standard streams. Each session names its `command`. */
export function acpEngine(): Engine {
  return processEngine({
    name: 'acp',
    title,
    capabilities,
    command: [],
    installHint: 'Name its program with --command "PROGRAM ARGS".',
    invocation: ({ args }) => ({ args }),
    translator: acpTranslator({ title, capabilities }),
  })
}

interface AcpCli {
  /** The engine's name, and its program's. */
  name: keyof typeof TESTED_VERSIONS
  installHint: string
  dialect: Dialect
  /** What it is started with beside `--acp`, the model and the user's arguments. */
  invocation(launch: EngineLaunch, folder: string): Promise<Partial<Invocation>>
  resumeArgs(conversationId: string): string[]
}

/** A known CLI that speaks the protocol under `--acp`, and takes its model as `--model`. */
export function acpCliEngine({ name, installHint, dialect, invocation, resumeArgs }: AcpCli): Engine {
  const usersArgs = ({ model, args }: EngineLaunch): string[] => (model ? ['--model', model, ...args] : args)
  return {
    ...processEngine({
      name,
      title: dialect.title,
      capabilities: dialect.capabilities,
      command: [name],
      installHint,
      async invocation(launch, folder) {
        const { args = [], env } = await invocation(launch, folder)
        return {
          args: [...(launch.command?.includes('--acp') ? [] : ['--acp']), ...usersArgs(launch), ...args],
          env: { ...env, ...launch.env },
        }
      },
      translator: acpTranslator({ ...dialect, modelByFlag: true }),
    }),
    check: (env) => checkVersion(name, installHint, env),
    terminalCommand: (launch) => [
      ...(launch.command ?? [name]).filter((word) => word !== '--acp'),
      ...(launch.conversationId ? resumeArgs(launch.conversationId) : []),
      ...usersArgs(launch),
    ],
  }
}
