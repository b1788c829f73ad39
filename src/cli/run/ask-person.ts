import { createInterface } from 'node:readline/promises'
import type { Bide } from '../../actors/contract/api.js'
import type { Question, Request } from '../../actors/contract/engine.js'
import type { SessionView } from '../../actors/contract/views.js'
import type { Cli } from '../cli.js'
import { formatQuestion, formatRequest } from '../text/format-request.js'
import { indent } from '../text/indent.js'
import { oneLine } from '../text/one-line.js'
import { plainText } from '../text/plain-text.js'
import { finalText } from './final-text.js'

type Ask = (prompt: string) => Promise<string>
/** Gives the answer to the agent, and resolves with the session as that left it. */
export type Answering = () => Promise<SessionView>

/** Puts a session's question or request to the person at the terminal. Nothing, after Ctrl-D or once `signal` aborts. */
export async function askPerson(
  cli: Cli,
  bide: Bide,
  view: SessionView,
  signal: AbortSignal,
): Promise<Answering | undefined> {
  const [request] = view.requests
  const text = request ? '' : await finalText(bide, view)
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  const closed = new AbortController()
  terminal.once('close', () => closed.abort())
  // Readline takes Ctrl-C as a key, so the run's own handler would never see it.
  terminal.on('SIGINT', () => process.emit('SIGINT'))
  const over = AbortSignal.any([signal, closed.signal])
  const ask: Ask = async (prompt) => {
    for (;;) {
      const line = (await terminal.question(cli.paintNote('bold', prompt), { signal: over })).trim()
      if (line) return line
    }
  }
  try {
    if (request) return await askRequest(cli, bide, view.id, request, ask)
    cli.note(`\n${plainText(text)}\n`)
    const answer = await ask('Your answer (Ctrl-D to leave it for later): ')
    return async () => (await bide.send({ session: view.id, text: answer })).session
  } catch (error) {
    if (!over.aborted) throw error
    return undefined
  } finally {
    terminal.close()
  }
}

async function askRequest(cli: Cli, bide: Bide, session: string, request: Request, ask: Ask): Promise<Answering> {
  const target = { session, request: request.id }
  if (request.kind === 'question') {
    const answers: Record<string, string> = {}
    for (const question of request.questions ?? []) {
      cli.note(`\n${formatQuestion(question)}\n`)
      const numbers = question.multiple ? 'Numbers' : 'A number'
      answers[question.id] = chosen(
        question,
        await ask(question.choices.length ? `${numbers}, or your own answer: ` : 'Your answer: '),
      )
    }
    if (request.questions?.length) return () => bide.answer({ ...target, answers })
    cli.note(`\n${formatRequest(request)}\n`)
    const text = await ask('Your answer: ')
    return async () => (await bide.send({ session, text })).session
  }
  const heading =
    request.kind === 'plan' ? 'The agent has a plan:' : `The agent asks to use ${oneLine(request.tool ?? 'a tool')}:`
  cli.note(`\n${cli.paintNote('yellow', heading)}\n${indent(formatRequest(request))}\n`)
  const line = await ask(`${request.kind === 'plan' ? 'Go ahead' : 'Allow it'}? (y, n, or what to do instead): `)
  if (/^y(?:es)?$/i.test(line)) return () => bide.approve(target)
  return () => bide.deny({ ...target, text: /^no?$/i.test(line) ? undefined : line })
}

/** The labels that a line of numbers picks, or else the line itself. */
function chosen({ choices, multiple }: Question, line: string): string {
  const labels = line.split(/[\s,]+/).map((word) => (/^\d+$/.test(word) ? choices[Number(word) - 1]?.label : undefined))
  return labels.every(Boolean) && (multiple || labels.length === 1) ? labels.join(', ') : line
}
