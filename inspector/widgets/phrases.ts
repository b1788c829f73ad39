import type { Card, InboxItem, SessionView } from 'bide/client'
import { spellOut } from '../../src/detect/unseen-characters.js'
import { type DiffLine, diffOf } from '../../src/ui-bridge/client/diff-of.js'

export const HOLDS: Record<NonNullable<SessionView['hold']>['kind'], string> = {
  keep_alive: 'keep-alive',
  hibernation: 'hibernating',
  scheduled: 'own wake-up',
  background: 'background job',
  prose: 'said it waits',
  quiet: 'nothing to say',
  extended: 'kept waiting',
  rate_limit: 'rate limit',
}

/** `wait_timeout` and `waitTimeout` both become "wait timeout". */
export function spaced(name: string): string {
  return name.replace(/_/g, ' ').replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
}

export const capitalised = (text: string): string => text.replace(/^./, (letter) => letter.toUpperCase())

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`
}

export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`
}

/** Where a session works: its folder, or its branch, since a worktree's folder is named by an id. */
export function workplaceOf({ cwd, task }: SessionView): string {
  return task?.worktree?.branch ?? cwd.split(/[\\/]/).findLast(Boolean) ?? cwd
}

/** As in "+3 −1". */
export function sizeOfEdit(lines: DiffLine[]): string {
  const [added, removed] = ['added', 'removed'].map((sort) => lines.filter(({ kind }) => kind === sort).length)
  return `+${added} −${removed}`
}

/** "40s", "4m 05s", "1h 04m" or "2d 3h". As "17:41" it would be taken for a time of day. */
export function exactSpan(ms: number): string {
  const seconds = Math.max(0, Math.ceil(ms / 1000))
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60]
  const two = (part: number): string => String(part).padStart(2, '0')
  if (hours >= 48) return `${Math.floor(hours / 24)}d ${hours % 24}h`
  if (hours > 0) return `${hours}h ${two(minutes)}m`
  return minutes > 0 ? `${minutes}m ${two(seconds % 60)}s` : `${seconds}s`
}

/** "40s", "12m", "3h" or "2d". */
export function roughSpan(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000))
  if (seconds < 60) return `${seconds}s`
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`
}

/** The start of a text on one line, without the marks of Markdown. */
export function firstWords(text: string): string {
  return text
    .slice(0, 300)
    .replace(/^#+ |`/gm, '')
    .replace(/(?<![\w/.])\*\*(?![./*])(.+?)\*\*/g, '$1')
    .replace(/\s+/g, ' ')
    .trim()
}

/** About what one line of the inbox holds. */
const LINE_CHARS = 100
const SEARCHED_CHARS = 2000

function editInBrief(lines: DiffLine[]): string | undefined {
  if (lines.length === 0) return undefined
  const words = lines.filter(({ kind }) => kind === 'words').map(({ text }) => text)
  const files = lines
    .filter(({ kind, text }) => kind === 'place' && text.startsWith('+++ '))
    .map(({ text }) => text.slice(4))
  return `${(words.join(' ').trim() || files.join(', ')).slice(0, 3 * LINE_CHARS)} ${sizeOfEdit(lines)}`
}

/** One line for an item or a card: of a long question the question itself, of an edit its files, of a command its start. */
export function previewOf(about: InboxItem['reason'] | Card['kind'], text: string): string {
  if (about === 'permission') return editInBrief(diffOf({ text })) ?? spellOut(text.slice(0, 3 * LINE_CHARS))
  if (about !== 'question' || text.length <= LINE_CHARS) return firstWords(text)
  const sentences = text.slice(-SEARCHED_CHARS).split(/(?<=[.!?])\s+|\n+/)
  return firstWords(sentences.findLast((sentence) => /\?\W*$/.test(sentence)) ?? text)
}
