import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import type { EngineSandbox } from './engine-sandbox.js'
import { eventually } from './eventually.js'
import { needProgram } from './need-program.js'

/** A shell that has filled its scrollback, runs `bide top`, and then says how that ended and what it left of the terminal. */
const SHELL = `
  i=0; while [ $i -lt 60 ]; do echo "earlier $i"; i=$((i + 1)); done
  modes=$(/bin/stty -g)
  sh -c 'echo $$ > "$HOME/top.pid"; exec "$@"' top "$@"
  code=$?
  [ "$modes" = "$(/bin/stty -g)" ] && echo "ended with $code, modes kept"
  exec cat`

/** Starts the built `bide top` in a tmux server of its own, which ends with the test. */
export async function topInTmux({ root, home, cwd, data, env }: EngineSandbox, columns = 100, rows = 30) {
  const program = needProgram('tmux')
  const tmux = (...args: string[]): string =>
    execFileSync(program, ['-u', '-S', join(root, 'tmux'), '-f', '/dev/null', ...args], { cwd, env, encoding: 'utf8' })
  const bide = [process.execPath, resolve('dist/cli/main.js'), '--data', data, 'top']
  tmux('new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, 'sh', '-c', SHELL, 'shell', ...bide)
  onTestFinished(() => void tmux('kill-server'))
  const screen = (...flags: string[]): string => tmux('capture-pane', '-p', ...flags)
  const shows = (text: string | RegExp) => eventually(() => expect(screen()).toMatch(text))
  await shows('q quit')
  return {
    tmux,
    screen,
    shows,
    pid: () => Number(readFileSync(join(home, 'top.pid'), 'utf8')),
    press: (...keys: string[]) => void tmux('send-keys', ...keys),
    type: (text: string) => void tmux('send-keys', '-l', text),
    /** Waits until the item has this text and its key is lit, which it is once the item can have been read. */
    read: (text: string, key: string) =>
      eventually(() => {
        expect(screen()).toContain(`│ ${text}`)
        expect(screen('-e')).toContain(`\x1b[1m${key}\x1b[0m`)
      }),
  }
}
