import { stripVTControlCharacters } from 'node:util'
import type { Notification } from '../../actors/contract/views.js'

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

/** A title of one line and a body, with no control characters. Each channel still escapes its own markup. */
export function wordNotification({ sessionName, about, text }: Notification): { title: string; body: string } {
  const title = `Bide: ${printable(sessionName).replace(/\s+/g, ' ')} ${HEADLINES[about]}`
  return { title, body: printable(text).trim() || title }
}

function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, '')
}
