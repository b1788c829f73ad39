import { spawn } from 'node:child_process'
import { constants } from 'node:os'
import { BideError } from '../../actors/contract/bide-error.js'
import { withDaemon } from '../daemon/with-daemon.js'
import type { Define } from '../registry.js'
import { SESSION_ARGUMENT } from '../session-action.js'
import { oneLine } from '../text/one-line.js'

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
        const view = await withDaemon(cli, 'read', (bide) => bide.handBack({ session }))
        cli.print({ id: view.id, control: view.control }, `${oneLine(view.name)} is back with Bide.`)
      }
      if (flags.handBack) return handBack(name)
      const taken = await withDaemon(cli, 'read', async (bide) => {
        const { id } = await bide.get({ session: name })
        return { id, ...(await bide.takeover({ session: id })) }
      })
      const stopListening = new AbortController()
      try {
        process.exitCode = await runOnTerminal(taken, stopListening.signal)
      } finally {
        await handBack(taken.id).finally(() => stopListening.abort())
      }
    })
}

/** Resolves with the program's exit code. Until `done` aborts, no signal that can be caught ends Bide's own process. */
function runOnTerminal({ command, cwd }: { command: string[]; cwd: string }, done: AbortSignal): Promise<number> {
  const [program = '', ...args] = command
  const child = spawn(program, args, { cwd, stdio: 'inherit' })
  const listen = (signal: NodeJS.Signals, listener: () => void): void => {
    process.on(signal, listener)
    done.addEventListener('abort', () => process.off(signal, listener))
  }
  for (const signal of FROM_THE_KEYBOARD) listen(signal, () => {})
  for (const signal of PASSED_ON) listen(signal, () => child.kill(signal))
  return new Promise((resolve, reject) => {
    child.on('exit', (code, signal) => resolve(signal ? 128 + constants.signals[signal] : (code ?? 1)))
    child.on('error', ({ message }) => {
      const cure = 'Check that it is on your PATH, and that the folder is there.'
      reject(new BideError('engine_missing', `${program} could not be started in ${cwd} (${message}). ${cure}`))
    })
  })
}
