import { stripVTControlCharacters } from 'node:util'
import type { Notification } from '../actors/contract/views.js'

/** Each follows a session's name. */
export const HEADLINES: Record<Notification['about'], string> = {
  finished: 'has finished',
  question: 'has a question',
  permission: 'needs permission',
  error: 'has failed',
  wait_timeout: 'is still waiting',
  session_update: 'has an update',
  long_wait: 'has waited a long time',
  needs_input: 'has a command that waits for a person',
  loop: 'repeats itself',
  runaway: 'has a runaway command',
  approval: 'asks to change a setting',
}

/** An agent's text with no escape sequence, and no character that controls or reorders others. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, '')
}
