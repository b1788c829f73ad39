import { stripVTControlCharacters } from 'node:util'
import type { EngineEvent } from '../../../actors/contract/engine.js'
import type { Exit, Translator } from './translator.js'

const MAX_CAUSE_CHARS = 400
/** Where a help text begins. */
const HELP = /^(usage|options):/i

export function describeExit<State>(
  title: string,
  translator: Translator<State>,
  state: State,
  exit: Exit,
): EngineEvent {
  const ready = translator.isReady(state)
  const when = ready ? '' : ' before it was ready'
  const message = `${title} ${exit.how}${when}${ready ? lastWords(exit.stderr) : complaint(exit.stderr)}.`
  const failure =
    translator.explainExit?.(state, exit) ??
    (ready ? undefined : { kind: 'other', message: `${message} Check its command and arguments, or run bide doctor.` })
  return { type: 'process.exited', message, ...(failure && { failure }) }
}

/** A program that refuses its arguments may print its help, whose end says nothing. Any cause comes before it. */
function complaint(stderr: string): string {
  const lines = stripVTControlCharacters(stderr).split('\n')
  const helpAt = lines.findIndex((line) => HELP.test(line))
  if (helpAt < 0) return lastWords(stderr)
  const cause = /^usage/i.test(lines[helpAt] ?? '') ? lastWords(lines.slice(0, helpAt).join('\n')) : ''
  const error = lines.slice(helpAt).filter((line) => /^(\S+: )?(error|unknown)\b/i.test(line))
  return lastWords(error.join('\n')) || cause || ': it printed its help, as for an argument that it does not know'
}

/** The end of a program's standard error as a clause on one line, without the frames of a stack trace. */
export function lastWords(stderr: string): string {
  const lines = stripVTControlCharacters(stderr)
    .split('\n')
    .filter((line) => line.trim() !== '' && !/^\s+at /.test(line))
  const words = lines.slice(-4).join(' ').replace(/\s+/g, ' ').trim().slice(-MAX_CAUSE_CHARS).replace(/\.$/, '')
  return words && `: ${words}`
}
