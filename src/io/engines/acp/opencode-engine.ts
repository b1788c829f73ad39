import type { Engine, EngineLaunch } from '../../../actors/contract/engine.js'
import { processEngine } from '../process/process-engine.js'
import { checkVersion } from '../process/check-version.js'
import { acpTranslator } from './acp-translator.js'
import type { Dialect } from './dialect.js'

const installHint = 'Install it with `npm install -g opencode-ai`.'

const SUB_AGENT_CREATED = /^timestamp=\S+ level=INFO run=\w+ message=created id=(ses_\w+) .* parentID=ses_/gm
const ASKING = /^timestamp=\S+ level=INFO run=\w+ message=asking id=(\w+) permission=(\S+) patterns=(.*)/gm

const dialect: Dialect = {
  title: 'OpenCode',
  capabilities: {
    inputDuringTurn: true,
    wakesItself: false,
    jobEvents: false,
    resume: true,
    cost: true,
    denialText: false,
    namesCommands: true,
    images: true,
    // No limit: it fails an MCP call after 60 s of silence, and Bide's tools report progress sooner.
  },
  loginHint: 'Run `opencode auth login` or correct the key in its config, then send a message.',
  dropsPaths: true,
  hasServerInstructions: () => true,
  subAgents: {
    tool: 'task',
    sessionsIn: (log) => [...log.matchAll(SUB_AGENT_CREATED)].flatMap(([, id]) => id ?? []),
    lastAskIn(log) {
      const [, id, tool, patterns = ''] = [...log.matchAll(ASKING)].at(-1) ?? []
      return id ? { id, what: `${tool}: ${patterns.replace(/[\\"[\]]/g, '').slice(0, 200)}` } : undefined
    },
  },
}

/** OpenCode, over ACP. All that Bide adds goes through the protocol, so its config stays the user's own. */
export function opencodeEngine(): Engine {
  const { title, capabilities } = dialect
  return {
    ...processEngine({
      name: 'opencode',
      title,
      capabilities,
      command: ['opencode'],
      installHint,
      invocation: ({ command, args }) => ({
        args: [...(command?.slice(1).includes('acp') ? [] : ['acp']), '--print-logs', ...args],
      }),
      translator: acpTranslator(dialect),
    }),
    check: (env) => checkVersion('opencode', installHint, env),
    terminalCommand,
  }
}

function terminalCommand({ command = ['opencode'], conversationId, model, args }: EngineLaunch): string[] {
  return [
    ...command.filter((word) => word !== 'acp'),
    ...(conversationId ? ['--session', conversationId] : []),
    ...(model ? ['--model', model] : []),
    ...args,
  ]
}
