import { stripVTControlCharacters } from 'node:util'
import type { EngineEvent } from '../../../actors/contract/engine.js'
import type { Exit, Translator } from './translator.js'

const MAX_CAUSE_CHARS = 400

export function describeExit<State>(
  title: string,
  translator: Translator<State>,
  state: State,
  exit: Exit,
): EngineEvent {
  const ready = translator.isReady(state)
  const message = `${title} ${exit.how}${ready ? '' : ' before it was ready'}${lastWords(exit.stderr)}.`
  const failure =
    translator.explainExit?.(state, exit) ??
    (ready ? undefined : { kind: 'other', message: `${message} Check its command and arguments, or run bide doctor.` })
  return { type: 'process.exited', message, ...(failure && { failure }) }
}

/** The end of a program's standard error as a clause on one line, without the frames of a stack trace. */
export function lastWords(stderr: string): string {
  const lines = stripVTControlCharacters(stderr)
    .split('\n')
    .filter((line) => line.trim() !== '' && !/^\s+at /.test(line))
  const words = lines.slice(-4).join(' ').replace(/\s+/g, ' ').trim().slice(-MAX_CAUSE_CHARS).replace(/\.$/, '')
  return words && `: ${words}`
}
