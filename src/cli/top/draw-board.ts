import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from '@mariozechner/pi-tui'
import { foldTranscript } from '../../detect/fold-transcript.js'
import { type Need, titleOf } from '../../ui-bridge/client/needs-of.js'
import { standingOf } from '../../ui-bridge/client/standing.js'
import { describeSession, standingLabel } from '../text/session-text.js'
import { formatAge, oneLine, type Paint } from '../text/terminal-text.js'
import { formatEntry } from '../text/transcript-text.js'
import type { Board, Menu, Place } from './board.js'
import type { Composer } from './composer.js'
import type { Keyboard } from './keyboard.js'
import { colourOf, fieldLabelOf, needText, previewOf, waitLines } from './place-text.js'

interface Scene {
  board: Board
  composer: Composer
  keyboard: Keyboard
  paint: Paint
  width: number
}

const HELP = `j k      next and previous item or session
i s      to the inbox, to the sessions
o        open the transcript: ↑ ↓ PgUp PgDn End scroll, f opens its folds
r        reply: Enter sends, Alt+Enter breaks the line
Esc      take back the last unread message, or else go back
Space b  read on and back in a long item
1 … 9    pick a choice; Tab goes to the next question
A D      approve or answer, deny
w c      keep waiting, check in
z e      snooze, dismiss
X        abort a countdown
.        every other choice
n /      new session in this folder, filter the sessions
q        quit; the sessions go on`

/** With fewer lines of an item's text on screen, it is out of view. */
const ENOUGH_LINES = 3
/** Kept free under an item, for its keys or its field. */
const CONTROL_LINES = 8

/** The whole screen: exactly `height` lines, none wider than it. */
export function drawBoard(scene: Scene, height: number): string[] {
  const { board, paint, width } = scene
  const head = headOf(scene)
  const note = board.note ? wrap(paint('yellow', oneLine(board.note, 500)), width - 1).map(padded) : ['']
  const room = Math.max(0, height - head.length - note.length)
  if (board.showsHelp) board.shows(undefined)
  const body = board.showsHelp ? [rule(scene, 'Keys'), ...wrap(HELP, width - 1).map(padded)] : bodyOf(scene, room)
  return [...head, ...filled(body, room), ...note].slice(0, height).map((line) => fit(line, width))
}

function headOf({ board, paint, width }: Scene): string[] {
  const { sessions, connection, error } = board.snapshot
  const standings = sessions.map(standingOf)
  const counts = (['needs you', 'finished', 'waiting', 'working'] as const).flatMap((standing) => {
    const count = standings.filter((each) => each === standing).length
    return count === 0 ? [] : `${count} ${count > 1 ? standing.replace('needs', 'need') : standing}`
  })
  const keys = paint('dim', '? keys  q quit ')
  const title = cell(` ${paint('bold', 'Bide')}  ${counts.join(' · ')}`, width - visibleWidth(keys)) + keys
  const trouble =
    connection === 'open' ? error : 'The daemon is away, so this may be old; `bide daemon start` starts one.'
  return trouble ? [title, padded(paint('red', oneLine(trouble)))] : [title]
}

/** The list or the transcript, and under it the chosen item with its controls. */
function bodyOf(scene: Scene, height: number): string[] {
  const { board, composer, paint, width } = scene
  const { current, opened } = board
  const need = current?.need
  const text =
    need && !(opened && board.snapshot.transcripts[opened.session] && isLatestReply(need))
      ? wrap(needText(need, composer, paint), width - 3)
      : []
  const waits = current ? waitLines(current, composer, paint).map(padded) : []
  const controls = controlsOf(scene, current, Math.ceil(height / 2))
  const list = opened ? [] : listOf(scene)
  const spare = Math.max(Math.floor(height * 0.35), height - text.length - CONTROL_LINES)
  // A menu or a long draft may push the item up from here, which is the user's own doing and no reason to refuse.
  const wanted = opened ? spare : Math.min(list.length, spare)
  const above = Math.min(wanted, Math.max(0, height - controls.length - 5))
  const room = height - above - 1 - controls.length
  const shownWaits = waits.slice(0, Math.max(0, room - Math.min(text.length, ENOUGH_LINES + 1)))
  const pane = [
    current ? rule(scene, paneTitle(current, paint)) : '',
    ...windowOf(scene, current, text, room - shownWaits.length, `${width} ${wanted}`),
    ...shownWaits,
    ...controls,
  ]
  return [...(opened ? transcriptOf(scene, height - pane.length) : scrolled(scene, list, above)), ...pane]
}

/** It stands at the end of the transcript, and needs no second copy. */
function isLatestReply(need: Need): boolean {
  if (need.kind !== 'item' || need.session.requests.length > 0) return false
  const { reason, detail, earlier, replySeq } = need.item
  const isReply = (reason === 'question' || reason === 'finished') && detail !== 'plan' && !earlier
  return isReply && replySeq !== null && replySeq === need.session.lastReplySeq
}

function paneTitle({ session, need }: Place, paint: Paint): string {
  const name = oneLine(session.host ? `${session.name}@${session.host}` : session.name, 60)
  const what = need ? paint(colourOf(need), oneLine(titleOf(need))) : standingLabel(session, paint)
  return `${paint('bold', name)}  ${what}  ${paint('dim', oneLine(`${session.engine} in ${session.cwd}`))}`
}

/** The part of an item's text that fits. The board is told, since it takes no answer to what was not shown. */
function windowOf(
  { board, paint }: Scene,
  place: Place | undefined,
  text: string[],
  room: number,
  where: string,
): string[] {
  const isCut = text.length > room
  const fits = Math.max(0, isCut ? room - 1 : text.length)
  const need = fits >= Math.min(text.length, ENOUGH_LINES) ? place?.need : undefined
  board.shows(need, where)
  if (!need) return place?.need ? [padded('There is no room to show it.')] : []
  const { reading } = board
  reading.room = fits
  reading.top = Math.max(0, Math.min(reading.top, text.length - fits))
  const below = text.length - fits - reading.top
  reading.reachedEnd ||= below === 0
  const lines = text.slice(reading.top, reading.top + fits).map((line) => ` ${paint(colourOf(need), '│')} ${line}`)
  const more = [reading.top > 0 && `↑ ${reading.top} more above (b)`, below > 0 && `↓ ${below} more below (Space)`]
  return isCut ? [...lines, padded(paint('yellow', more.filter(Boolean).join('  ')))] : lines
}

function controlsOf(scene: Scene, place: Place | undefined, maxLines: number): string[] {
  const { board, composer, keyboard, paint, width } = scene
  if (board.menu) return menuOf(scene, board.menu, maxLines)
  const mayTakeBack = place && !composer.prompt && composer.unreadOf(place.session)
  if (composer.isOpen) {
    const label = composer.prompt?.label ?? (place ? fieldLabelOf(place, composer) : '')
    const escape = mayTakeBack && composer.editor.getText() === '' ? 'Take back' : 'Leave'
    const keys = `${paint('bold', 'Enter')} ${composer.prompt ? 'OK' : 'Send'}  ${paint('bold', 'Esc')} ${escape}`
    return [...wrap(oneLine(label), width - 1).map(padded), ...composer.editor.render(Math.max(8, width)), padded(keys)]
  }
  if (!place) return []
  const escape = mayTakeBack ? 'Take back' : board.opened && 'Back'
  const lines = ['']
  for (const { key, label, refusal } of [...keyboard.bindingsOf(place), { key: 'Esc', label: escape, refusal: '' }]) {
    if (!label) continue
    const [name, does] = [key === 'tab' ? 'Tab' : key, oneLine(label)]
    const hint = refusal ? paint('dim', ` ${name} ${does} `) : ` ${paint('bold', name)} ${does} `
    if (visibleWidth(lines.at(-1) + hint) > width) lines.push(hint)
    else lines.push(lines.pop() + hint)
  }
  return lines
}

function menuOf({ paint, width }: Scene, { title, options, at }: Menu, maxLines: number): string[] {
  const fits = Math.max(1, maxLines - 2)
  const lines = options.map(({ label }, nth) =>
    marked(paint, nth === at, `${nth < 9 ? nth + 1 : ' '} ${oneLine(label)}`),
  )
  const first = Math.max(0, at + 1 - fits)
  const more = first + fits < options.length ? `↓ ${options.length - first - fits} more. ` : ''
  return [
    ...wrap(paint('bold', oneLine(title, 300)), width - 1).map(padded),
    ...lines.slice(first, first + fits),
    padded(paint('dim', `${more}Choose with j, k or a number, then Enter. Esc leaves.`)),
  ]
}

/** A heading, or a row that is laid out only if it comes into view. */
type ListLine = string | Place

function listOf(scene: Scene): ListLine[] {
  const { places, filter, snapshot } = scene.board
  const [inbox, sessions] = [places.slice(0, snapshot.inbox.length), places.slice(snapshot.inbox.length)]
  const isLoading = snapshot.loaded === 'nothing' || snapshot.loaded === 'newest'
  const or = (rows: Place[], words: string): ListLine[] =>
    rows.length > 0 ? rows : [scene.paint('dim', `   ${isLoading ? 'Loading…' : words}`)]
  return [
    rule(scene, `Inbox ${inbox.length || ''}`.trim()),
    ...or(inbox, 'Nothing needs you.'),
    rule(scene, `Sessions ${sessions.length}${filter && ` with "${oneLine(filter)}" (Esc shows all)`}`),
    ...or(sessions, filter ? 'None matches.' : 'None yet; n starts one in this folder.'),
  ]
}

function scrolled(scene: Scene, list: ListLine[], height: number): string[] {
  const { current } = scene.board
  const fits = list.length > height && height > 1 ? height - 1 : height
  const at = current ? list.indexOf(current) : 0
  const first = Math.max(0, Math.min(at + Math.min(2, fits) - fits, list.length - fits))
  const shown = list.slice(first, first + fits)
  const names = shown.map((line) => (typeof line === 'string' ? 0 : visibleWidth(oneLine(line.session.name))))
  const nameWidth = Math.min(Math.max(8, ...names), Math.floor(scene.width / 4))
  const lines = shown.map((line) => (typeof line === 'string' ? line : rowOf(scene, line, line === current, nameWidth)))
  const count = (part: ListLine[]): number => part.filter((line) => typeof line !== 'string').length
  const [above, below] = [count(list.slice(0, first)), count(list.slice(first + fits))]
  const more = [above > 0 && `↑ ${above} more`, below > 0 && `↓ ${below} more`].filter(Boolean).join('  ')
  return fits < height ? [...lines, scene.paint('dim', `   ${more}`)] : lines
}

function rowOf(
  { paint, width }: Scene,
  { session, need, isInInbox }: Place,
  isChosen: boolean,
  nameWidth: number,
): string {
  const shown = isInInbox ? need : undefined
  const since = shown?.at || session.updatedAt
  const cells = [
    cell(isChosen ? paint('bold', oneLine(session.name)) : oneLine(session.name), nameWidth),
    cell(shown ? paint(colourOf(shown), oneLine(titleOf(shown))) : standingLabel(session, paint), width < 70 ? 10 : 21),
    paint('dim', formatAge(since).padStart(3)),
    shown ? previewOf(shown, width) : describeSession(session, width),
  ]
  return marked(paint, isChosen, cells.join('  '))
}

/** Only the entries that come into view are laid out, from the last one back. */
function transcriptOf({ board, paint, width }: Scene, height: number): string[] {
  const { opened } = board
  const rows = opened && board.snapshot.transcripts[opened.session]
  if (!opened || !rows || height < 2) return filled([], height)
  const folded = foldTranscript(
    opened.back > 0 ? rows.filter(({ seq }) => seq <= opened.lastSeq) : rows,
    opened.folding,
  )
  const entries = folded.flatMap((entry) => (entry.kind === 'fold' && opened.isWhole ? entry.entries : entry))
  let lines: string[] = []
  for (const entry of entries.toReversed()) {
    if (lines.length >= height + opened.back) break
    lines = hanging(formatEntry(entry, paint, opened.isWhole), width - 1)
      .map(padded)
      .concat(lines)
  }
  const hasEarlier = (rows[0]?.seq ?? 1) > 1
  if (lines.length < height + opened.back && hasEarlier) void board.store.loadEarlier(opened.session).catch(() => {})
  else opened.back = Math.min(opened.back, Math.max(0, lines.length - height + 1))
  const shown = lines.slice(0, Math.max(0, lines.length - opened.back))
  if (opened.back > 0) shown.push(padded(paint('yellow', '↓ There is more below (End)')))
  return filled(shown.slice(-height), height)
}

/** The time of an entry and who it is from, with their colours. */
// oxlint-disable-next-line no-control-regex
const MARGIN = /^.*?\d\d:\d\d\S* (?:\x1b\[\d+m.{7}\x1b\[\d+m|.{7})/

/** Wraps an entry's text beside its margin, or on a narrow screen under it. */
function hanging(entry: string, width: number): string[] {
  const [margin] = MARGIN.exec(entry) ?? []
  if (!margin) return entry ? wrap(entry, width) : []
  const blank = ' '.repeat(visibleWidth(margin))
  const text = entry.slice(margin.length).replaceAll(`\n${blank}`, '\n')
  if (width < 3 * blank.length) return [margin, ...wrap(text, width)]
  return wrap(text, width - blank.length).map((line, at) => (at === 0 ? margin : blank) + line)
}

const padded = (line: string): string => ` ${line}`
const marked = (paint: Paint, isChosen: boolean, line: string): string =>
  ` ${isChosen ? paint('cyan', '›') : ' '} ${line}`
const fit = (line: string, width: number): string =>
  visibleWidth(line) > width ? truncateToWidth(line, width, '…') : line
const cell = (text: string, width: number): string => truncateToWidth(text, width, '…', true)
const filled = (lines: string[], height: number): string[] => Array.from({ length: height }, (_, at) => lines[at] ?? '')

function rule({ paint, width }: Scene, title: string): string {
  const rest = Math.max(0, width - visibleWidth(title) - 4)
  return `${paint('dim', '──')} ${title} ${paint('dim', '─'.repeat(rest))}`
}

/** A screen is drawn several times a second, mostly of the same texts, and a plan or a reply can be very long. */
const MAX_WRAPPED = 200
const wrapped = new Map<string, { width: number; lines: string[] }>()

function wrap(text: string, width: number): string[] {
  const known = wrapped.get(text)
  if (known?.width === width) return known.lines
  if (wrapped.size >= MAX_WRAPPED) wrapped.clear()
  const lines = wrapTextWithAnsi(text.replaceAll('\t', '    '), Math.max(2, width))
  wrapped.set(text, { width, lines })
  return lines
}
