import { spawn } from 'node:child_process'
import { closeSync, constants, openSync } from 'node:fs'
import { text } from 'node:stream/consumers'

const STTY_TIMEOUT_MS = 5000

/** `keys` is as an editor, a pager or a REPL sets it, `secret` as a password prompt does, and `lines` as it starts out. */
type TerminalMode = 'keys' | 'secret' | 'lines'

/** Node can set a terminal's mode but not read it. Nothing is read from the terminal, or written to it. */
export async function terminalMode(path: string): Promise<TerminalMode | undefined> {
  let terminal: number | undefined
  try {
    terminal = openSync(path, constants.O_RDONLY | constants.O_NOCTTY | constants.O_NONBLOCK)
    const stty = spawn('/bin/stty', ['-a'], { stdio: [terminal, 'pipe', 'ignore'], timeout: STTY_TIMEOUT_MS })
    const { stdout } = stty.on('error', () => {})
    const flags = stdout ? (await text(stdout)).split(/\s+/) : []
    return flags.includes('-icanon') ? 'keys' : flags.includes('-echo') ? 'secret' : 'lines'
  } catch {
    // Its command has just ended, or it is another user's.
    return undefined
  } finally {
    if (terminal !== undefined) closeSync(terminal)
  }
}
