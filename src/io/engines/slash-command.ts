import { existsSync } from 'node:fs'
import type { EngineEvent } from '../../actors/contract/engine.js'
import { cutEnd } from '../../detect/cut-text.js'

const MAX_NAME_CHARS = 100
const MAX_LIST_CHARS = 400

/** The name of the command that a message opens with. "/tmp is full" and "/src/app.ts fails" open with a path. */
export function commandIn(text: string, known: string[] = []): string | undefined {
  const name = /^\s*\/(\S+)/.exec(text)?.[1] ?? ''
  return known.includes(name) || (/^\p{L}[\p{L}\p{N}_:-]*$/u.test(name) && !existsSync(`/${name}`)) ? name : undefined
}

export interface Unrunnable {
  title: string
  name: string
  known: string[]
  inTurn: boolean
}

/** What becomes of a message whose command the agent lacks. Its model would get it as text, and improvise. */
export function refuseCommand(id: string, { title, name, known, inTurn }: Unrunnable): EngineEvent[] {
  const list = cutEnd(known.map((other) => `/${other}`).join(' '), MAX_LIST_CHARS)
  const cause = `${title} cannot run /${cutEnd(name, MAX_NAME_CHARS)} under Bide, so it was not sent.`
  const message = `${cause} To send it as text, begin with another word. It runs ${list || 'no slash command here.'}`
  return [
    { type: 'message.withdrawn', id },
    inTurn ? { type: 'notice', text: message, card: true } : { type: 'failed', failure: { kind: 'other', message } },
  ]
}
