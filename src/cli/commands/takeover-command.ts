import { spawn } from 'node:child_process'
import { constants } from 'node:os'
import type { Results } from '../../actors/contract/api.js'
import { BideError } from '../../actors/contract/bide-error.js'
import { usageError } from '../cli.js'
import type { Define } from '../registry.js'
import { SESSION_ARGUMENT } from '../session-action.js'
import { sessionRow } from '../text/session-text.js'
import { oneLine } from '../text/terminal-text.js'
import { makeLasting, withDaemon } from '../with-daemon.js'

/** The terminal sends these to the engine itself. */
const FROM_THE_KEYBOARD = ['SIGINT', 'SIGQUIT'] as const
const PASSED_ON = ['SIGTERM', 'SIGHUP'] as const

export const takeover: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .option('--hand-back', 'only give the session back to Bide, after a takeover that was killed')
    .action(async (name: string, flags: { handBack?: boolean }) => {
      const handBack = async (session: string): Promise<void> => {
        // On a new connection: the daemon may have been restarted or stopped since.
        const view = await withDaemon(cli, 'read', async (bide, daemon) => {
          const back = await bide.handBack({ session })
          // A message that came meanwhile has started a turn.
          if (back.status === 'running') await makeLasting(cli, daemon, back.id)
          return back
        })
        cli.print(sessionRow(view), `${oneLine(view.name)} is back with Bide.`)
      }
      if (flags.handBack) return handBack(name)
      // Under --json stdout is the script's, so the engine draws on stderr.
      const screen = cli.json ? process.stderr : process.stdout
      if (!process.stdin.isTTY || !screen.isTTY) {
        throw usageError("A takeover opens the agent's own UI, which needs a terminal; from a script, use `bide send`.")
      }
      const taken = await withDaemon(cli, 'read', async (bide) => {
        const { id } = await bide.get({ session: name })
        return { id, ...(await bide.takeover({ session: id })) }
      })
      const stopListening = new AbortController()
      try {
        process.exitCode = await runOnTerminal(taken, screen, stopListening.signal)
      } finally {
        await handBack(taken.id).finally(() => stopListening.abort())
      }
    })
}

/** Resolves with the program's exit code. Until `done` aborts, no signal that can be caught ends Bide's own process. */
function runOnTerminal(
  { command, cwd }: Results['takeover'],
  screen: NodeJS.WriteStream,
  done: AbortSignal,
): Promise<number> {
  const [program = '', ...args] = command
  const listen = (signal: NodeJS.Signals, listener: () => void): void => {
    process.on(signal, listener)
    done.addEventListener('abort', () => process.off(signal, listener))
  }
  for (const signal of FROM_THE_KEYBOARD) listen(signal, () => {})
  for (const signal of PASSED_ON) listen(signal, () => child.kill(signal))
  const child = spawn(program, args, { cwd, stdio: ['inherit', screen, 'inherit'] })
  return new Promise((resolve, reject) => {
    child.on('exit', (code, signal) => resolve(signal ? 128 + constants.signals[signal] : (code ?? 1)))
    child.on('error', ({ message }) => {
      const cure = 'Check that it is on your PATH, and that the folder is there.'
      reject(new BideError('engine_missing', `${program} could not be started in ${cwd} (${message}). ${cure}`))
    })
  })
}
