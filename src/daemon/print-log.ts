import { existsSync, readFileSync, watchFile } from 'node:fs'
import type { Cli } from '../cli/cli.js'
import { plainText } from '../cli/text/plain-text.js'
import { logFileIn } from './daemon-log.js'

/** Prints the last lines of the daemon's log, and with `follow` each new one. The log is small, so it is read whole. */
export function printLog(cli: Cli, count: number, follow: boolean): void {
  const file = logFileIn(cli.dataDir)
  const read = (): string[] => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [])
  const print = (lines: string[]): void => lines.forEach((line) => cli.print({ line }, plainText(line)))
  let shown = read()
  if (shown.length === 0) cli.note(`No daemon has written to ${file} yet.`)
  print(shown.slice(Math.max(0, shown.length - count)))
  if (!follow) return
  watchFile(file, { interval: 250 }, () => {
    const lines = read()
    const isSameFile = lines[0] === shown[0]
    print(lines.slice(isSameFile ? shown.length : 0))
    shown = lines
  })
}
