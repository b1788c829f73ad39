import { findFences } from './text/read-blocks.js'

/** The agent's own two-line account of a reply. */
export interface GlanceCard {
  summary: string
  action: string
}

/** A reply, taken apart into what is shown and what it signals. */
export interface Reply {
  /** What follows the last final marker, without marker lines and the glance card, trimmed. */
  prose: string
  card: GlanceCard | null
  hibernate: boolean
  archive: boolean
  /** A final marker is present, and neither prose nor a card follows it. */
  nothingToSay: boolean
}

interface Marker {
  name: string
  start: number
  end: number
}

const MARKER_LINE =
  /(?<![^\n])[^\S\n]*[*_]{0,3}\[ ?\[[ \t]*(?:(\/)[ \t]*)?bide(?:\\?[-_\u2010-\u2015]|[ \t]+)(final|hibernate|archive|card)[ \t]*\] ?\][*_]{0,3}[^\S\n]*(?:\n|$)/gi
const CARD_FIELD = /^\s*(?:[-+*]\s+)?[*_]{0,3}(summary|action)[*_]{0,3}\s*[:：](.*)$/is
const ANY_MARKER = /\[ ?\[/

/** Reads the markers and the glance card of a reply. Only what follows the last final marker counts. */
export function readReply(raw: string): Reply {
  const text = raw.includes('\r') ? raw.replace(/\r\n?/g, '\n') : raw
  const all = ANY_MARKER.test(text) ? findMarkers(text) : []
  const finalAt = all.findLastIndex(({ name }) => name === 'final')
  const markers = all.slice(finalAt + 1)

  let prose = text.slice(all[finalAt]?.end ?? 0, markers[0]?.start)
  let card: GlanceCard | null = null
  for (const [at, { name, end }] of markers.entries()) {
    const following = text.slice(end, markers[at + 1]?.start)
    const read = name === 'card' ? readCard(following) : { card: null, rest: following }
    card = read.card ?? card
    prose += read.rest
  }
  prose = prose.trim()
  return {
    prose,
    card,
    hibernate: markers.some(({ name }) => name === 'hibernate'),
    archive: markers.some(({ name }) => name === 'archive'),
    nothingToSay: finalAt >= 0 && prose === '' && card === null,
  }
}

function findMarkers(text: string): Marker[] {
  let fences: ReturnType<typeof findFences> | undefined
  const markers: Marker[] = []
  let next = 0
  for (let match; (match = MARKER_LINE.exec(text));) {
    const { 0: line, 1: slash = '', 2: name = '', index } = match
    fences ??= findFences(text)
    while ((fences[next]?.end ?? Infinity) <= index) next++
    if ((fences[next]?.start ?? Infinity) <= index) continue
    const marker = { name: `${slash}${name.toLowerCase()}`, start: index, end: index + line.length }
    const last = markers.at(-1)
    // A marker that is said twice in a row is one.
    if (last?.end === index && last.name === marker.name) last.end = marker.end
    else markers.push(marker)
  }
  return markers
}

/** A line that is no field of the card stays prose, so that a card that is never closed cannot swallow a question. */
function readCard(body: string): { card: GlanceCard | null; rest: string } {
  const fields = new Map<string, string>()
  const rest: string[] = []
  for (const line of body.split('\n')) {
    const [, name, value = ''] = CARD_FIELD.exec(line) ?? []
    if (name === undefined || fields.has(name.toLowerCase())) rest.push(line)
    else fields.set(name.toLowerCase(), withoutEmphasis(value))
  }
  const card = fields.size ? { summary: fields.get('summary') ?? '', action: fields.get('action') ?? '' } : null
  return { card, rest: rest.join('\n') }
}

function withoutEmphasis(value: string): string {
  return value
    .trim()
    .replace(/^[*_]{1,3}\s*[*_]{0,3}/, '')
    .replace(/[*_]{1,3}$/, '')
}
