import { constants } from 'node:os'
import { Editor, ProcessTerminal, TUI } from '@mariozechner/pi-tui'
import type { Client } from '../../ui-bridge/client/client-of.js'
import { type Cli, usageError } from '../cli.js'
import type { Define } from '../registry.js'
import { plainText } from '../text/terminal-text.js'
import { callersEnvironment, withDaemon } from '../with-daemon.js'
import { Board } from './board.js'
import { Composer } from './composer.js'
import { drawBoard } from './draw-board.js'
import { Keyboard } from './keyboard.js'

/** The second screen, on which a line that the terminal finds wider than we do cannot push the others down. */
const TAKE_SCREEN = '\x1b[?1049h\x1b[H\x1b[?7l'
const RETURN_SCREEN = '\x1b[?7h\x1b[?1049l'
const CLEAR_SCROLLBACK = '\x1b[3J'

/** For the clocks, and for the keys that light up once an item can have been read. */
const REDRAW_MS = 250

/** The library clears the scrollback at each resize, which is the user's. */
class KeptTerminal extends ProcessTerminal {
  override write(data: string): void {
    super.write(data.replace(CLEAR_SCROLLBACK, ''))
  }
}

export const top: Define = (command, cli) => {
  command.action(async () => {
    if (cli.json || !process.stdin.isTTY || !process.stdout.isTTY || process.env['TERM'] === 'dumb')
      throw usageError('`bide top` needs a terminal; in a script, use `bide inbox --json` or `bide ls --json`.')
    // The library has a timer that would set a keyboard mode again, if it is left to fire after an early end.
    process.exit(await withDaemon(cli, 'wake', (bide) => show(cli, bide)))
  })
}

/** Resolves with the exit code, and the terminal as it was. */
function show(cli: Cli, bide: Client): Promise<number> {
  const tui = new TUI(new KeptTerminal())
  const dim = (text: string): string => cli.paint('dim', text)
  const selectList = { selectedPrefix: dim, selectedText: dim, description: dim, scrollInfo: dim, noMatch: dim }
  const editor = new Editor(tui, { borderColor: dim, selectList }, { paddingX: 1 })
  editor.focused = true
  const board = new Board(bide, () => tui.requestRender())
  const composer = new Composer(board, editor)
  const timer = setInterval(board.redraw, REDRAW_MS)

  let isShown = true
  function restore(): void {
    if (!isShown) return
    isShown = false
    clearInterval(timer)
    tui.stop()
    tui.terminal.write(RETURN_SCREEN)
    for (const [name, text] of composer.unsent()) cli.note(plainText(`Not sent to ${name}: ${text}`))
  }

  return new Promise<number>((resolve, reject) => {
    const keyboard = new Keyboard(board, composer, {
      quit: () => resolve(0),
      repaint: () => tui.requestRender(true),
      create: (prompt) => bide.create({ prompt, cwd: process.cwd(), env: callersEnvironment(cli.dataDir) }),
    })
    const screen = {
      render: (width: number) => drawBoard({ board, composer, keyboard, paint: cli.paint, width }, tui.terminal.rows),
      handleInput: (data: string) => keyboard.take(data),
      invalidate: () => {},
    }
    for (const signal of ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const)
      process.once(signal, () => resolve(128 + constants.signals[signal]))
    // A crash must be reported on the screen that stays.
    process.on('uncaughtExceptionMonitor', restore)
    bide.onConnection((_, error) => error && reject(error))
    tui.terminal.write(TAKE_SCREEN)
    tui.addChild(screen)
    tui.setFocus(screen)
    tui.start()
  }).finally(restore)
}
