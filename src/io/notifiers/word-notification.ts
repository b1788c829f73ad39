import { stripVTControlCharacters } from 'node:util'
import type { Notification } from '../../actors/contract/views.js'

/** At 4 bytes a character this stays under 4,096 bytes, past which ntfy makes a message an attachment. */
const MAX_BODY_CHARS = 1000

const HEADLINES: Record<Notification['about'], string> = {
  finished: 'has finished',
  question: 'has a question',
  permission: 'needs permission',
  error: 'has failed',
  wait_timeout: 'is still waiting',
  session_update: 'has an update',
  long_wait: 'has waited a long time',
  runaway: 'has a runaway command',
  approval: 'asks to change a setting',
}

/** A title of one line and a short body, with no control characters. Each channel still escapes its own markup. */
export function wordNotification({ sessionName, about, text }: Notification): { title: string; body: string } {
  const title = `Bide: ${printable(sessionName).replace(/\s+/g, ' ')} ${HEADLINES[about]}`
  const characters = [...printable(text).trim()]
  if (characters.length <= MAX_BODY_CHARS) return { title, body: characters.join('') || title }
  // A command matters from its start and a question comes last, so the middle goes.
  characters.splice(MAX_BODY_CHARS / 4, characters.length - MAX_BODY_CHARS + 1, '…')
  return { title, body: characters.join('') }
}

function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, '')
}
