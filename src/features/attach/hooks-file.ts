import * as fs from 'node:fs'
import { dirname } from 'node:path'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import { makeFolder, replaceFile } from '../../io/files.js'
import { hookCommand, type HookSetup, hookTargets, type Undo } from './hook-targets.js'
import { addHooks, findHooks, removeHooks } from './merge-hooks.js'

/** Far above any settings file. */
const MAX_FILE_BYTES = 2 * 1024 * 1024

/** `outdated` hooks run another copy of Bide or Node, tell another data folder, or are not all there. */
export type HooksState = 'installed' | 'absent' | 'outdated'

export function hooksState(file: string, setup: HookSetup): HooksState {
  return naming(file, () => stateOf(read(file) ?? '', setup))
}

/** Returns whether the file changed. */
export function installHooks(file: string, setup: HookSetup): boolean {
  return naming(file, () => {
    const before = read(file)
    if (stateOf(before ?? '', setup) === 'installed') return false
    const { text, undo } = removeHooks(before ?? '')
    const isOurs = text === '' && undo.has('file')
    const made: Undo[] = isOurs || !fs.lstatSync(file, { throwIfNoEntry: false }) ? ['file'] : []
    if ((isOurs && undo.has('folder')) || !fs.existsSync(dirname(file))) made.push('folder')
    const after = addHooks(text, setup, made)
    makeFolder(dirname(file))
    write(file, after)
    return true
  })
}

/** Returns whether the file changed. */
export function uninstallHooks(file: string): boolean {
  return naming(file, () => {
    const before = read(file) ?? ''
    const { text, undo } = removeHooks(before)
    if (text === before) return false
    if (text !== '' || !undo.has('file') || fs.lstatSync(file).isSymbolicLink()) write(file, text)
    else fs.rmSync(file)
    if (undo.has('folder') && fs.readdirSync(dirname(file)).length === 0) fs.rmdirSync(dirname(file))
    return true
  })
}

/** Bide can merge into a file with comments or trailing commas, but both engines skip such a file without a word. */
export function isPlainJson(file: string): boolean {
  try {
    JSON.parse((read(file) ?? '').replace(/^\ufeff/, ''))
    return true
  } catch {
    return false
  }
}

function stateOf(text: string, setup: HookSetup): HooksState {
  const { events, readsBom } = hookTargets[setup.engine]
  const found = findHooks(text)
  if (found.length === 0) return 'absent'
  const current = found.filter(({ runs }) => runs === hookCommand(setup)).map(({ event }) => event)
  const isWhole = found.length === events.length && events.every((event) => current.includes(event))
  return isWhole && (readsBom || !text.startsWith('\ufeff')) ? 'installed' : 'outdated'
}

function read(file: string): string | undefined {
  const stats = fs.statSync(file, { throwIfNoEntry: false })
  if (!stats) return undefined
  if (!stats.isFile()) throw new Error('it is not a file')
  if (stats.size > MAX_FILE_BYTES) throw new Error(`it is over ${MAX_FILE_BYTES / 2 ** 20} MB`)
  const bytes = fs.readFileSync(file)
  const text = bytes.toString()
  if (!bytes.equals(Buffer.from(text))) throw new Error('it is not saved as UTF-8')
  return text
}

/** An agent that starts meanwhile reads the old file or the new. A link, as into a dotfiles repository, stays one. */
function write(file: string, text: string): void {
  if (!fs.existsSync(file)) return fs.writeFileSync(file, text, { mode: 0o600 })
  const real = fs.realpathSync(file)
  const { mode, uid, gid } = fs.statSync(real)
  fs.accessSync(real, fs.constants.W_OK)
  replaceFile(real, text, (draft) => {
    fs.chmodSync(draft, mode)
    if (process.getuid?.() === 0) fs.chownSync(draft, uid, gid)
  })
}

function naming<Result>(file: string, work: () => Result): Result {
  try {
    return work()
  } catch (error) {
    const message = `${file} was left as it is, because ${messageOf(error)}. Correct that, and run this again.`
    throw new BideError('refused', message, { cause: error })
  }
}
