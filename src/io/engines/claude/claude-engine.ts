import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { Engine, EngineCheck, EngineLaunch } from '../../../actors/contract/engine.js'
import { type Invocation, processEngine } from '../process/process-engine.js'
import { checkVersion } from '../process/check-version.js'
import { runProgram } from '../process/run-program.js'
import type { ClaudeState } from './claude-state.js'
import { claudeTranslator } from './claude-translator.js'

const INSTALL_HINT = 'Install it with `npm install -g @anthropic-ai/claude-code`.'

function checkClaude(env: Record<string, string>): Promise<EngineCheck> {
  return checkVersion('claude', INSTALL_HINT, env, async (program) => {
    const loggedIn = readLogin((await runProgram(program, ['auth', 'status', '--json'], env)).stdout)
    if (loggedIn !== false) return { ...(loggedIn && { loggedIn }) }
    return { loggedIn, problem: 'not logged in. Run `claude auth login`, or set ANTHROPIC_API_KEY.' }
  })
}

function readLogin(stdout: string): boolean | undefined {
  try {
    return z.object({ loggedIn: z.boolean() }).parse(JSON.parse(stdout)).loggedIn
  } catch {
    return undefined
  }
}

/** The CLI aborts a silent MCP call after 30 minutes. A server's own `timeout` lifts that, to 24.8 days at most. */
const TOOL_TIMEOUT_MS = 2 ** 31 - 1
const MAX_TOOL_CALL_MS = 24 * 24 * 60 * 60_000

const PROTOCOL = [
  ['--print', '--verbose', '--replay-user-messages'],
  // Only a hook's own output says why it stopped a turn.
  ['--include-hook-events'],
  ['--input-format', 'stream-json', '--output-format', 'stream-json'],
  ['--permission-prompt-tool', 'stdio'],
].flat()
/** Flags with which the user picks the first conversation, and whether a value may follow. */
const PICKS_CONVERSATION = new Map([
  ['--continue', false],
  ['-c', false],
  ['--fork-session', false],
  ['--resume', true],
  ['-r', true],
  ['--session-id', true],
  ['--from-pr', true],
])

export function claudeInvocation(launch: EngineLaunch, folder: string, state: ClaudeState): Invocation {
  const lost = launch.conversationId === state.lostConversationId
  const args = [...conversationArgs(lost ? { ...launch, conversationId: undefined } : launch), ...PROTOCOL]
  if (launch.toolServer) {
    const { name, tools, ...server } = launch.toolServer
    // A file, because the server's environment holds the session's credential. `alwaysLoad` spares a tool search.
    const config = { mcpServers: { [name]: { ...server, timeout: TOOL_TIMEOUT_MS, alwaysLoad: true } } }
    writeFileSync(join(folder, 'mcp.json'), JSON.stringify(config), { mode: 0o600 })
    args.push('--mcp-config', join(folder, 'mcp.json'))
    if (tools.length > 0) args.push('--allowedTools', tools.map((tool) => `mcp__${name}__${tool}`).join(','))
  }
  return { args }
}

/** The user's arguments, the model, and the conversation to go on with. */
function conversationArgs({ args, model, conversationId }: EngineLaunch): string[] {
  const picks = (word: string, index: number): boolean =>
    PICKS_CONVERSATION.has(word.replace(/=.*/s, '')) ||
    (!word.startsWith('-') && PICKS_CONVERSATION.get(args[index - 1] ?? '') === true)
  return [
    ...(model ? ['--model', model] : []),
    ...(conversationId ? [...args.filter((word, index) => !picks(word, index)), '--resume', conversationId] : args),
  ]
}

/** Claude Code, with the user's own installation, login and settings. */
export function claudeEngine(): Engine {
  return {
    ...processEngine({
      name: 'claude',
      title: 'Claude Code',
      capabilities: {
        inputDuringTurn: true,
        wakesItself: true,
        jobEvents: true,
        resume: true,
        cost: true,
        denialText: true,
        takeBack: true,
        namesCommands: true,
        images: true,
        maxToolCallMs: MAX_TOOL_CALL_MS,
      },
      command: ['claude'],
      installHint: INSTALL_HINT,
      invocation: claudeInvocation,
      translator: claudeTranslator,
      // It looks for the end of an MCP server only every 50 ms.
      outwaitsToolServer: true,
    }),
    check: checkClaude,
    terminalCommand: (launch) => [...(launch.command ?? ['claude']), ...conversationArgs(launch)],
  }
}
