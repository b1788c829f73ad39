import { createInterface } from 'node:readline/promises'
import type { Bide } from '../../actors/contract/api.js'
import type { Question, Request } from '../../actors/contract/engine.js'
import type { SessionView } from '../../actors/contract/views.js'
import type { Cli } from '../cli.js'
import { formatQuestion } from '../text/format-request.js'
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
  const text = await finalText(bide, view)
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
    if (request?.questions?.length) return await askQuestions(cli, bide, view.id, request, ask)
    if (request ? request.kind !== 'question' : view.inbox?.reason === 'permission' || view.inbox?.detail === 'plan')
      return await askVerdict(cli, bide, view, text, ask)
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

async function askQuestions(cli: Cli, bide: Bide, session: string, request: Request, ask: Ask): Promise<Answering> {
  const answers: Record<string, string> = {}
  for (const question of request.questions ?? []) {
    cli.note(`\n${formatQuestion(question)}\n`)
    const numbers = question.multiple ? 'Numbers' : 'A number'
    const line = await ask(question.choices.length > 0 ? `${numbers}, or your own answer: ` : 'Your answer: ')
    answers[question.id] = chosen(question, line)
  }
  return () => bide.answer({ session, request: request.id, answers })
}

async function askVerdict(cli: Cli, bide: Bide, view: SessionView, text: string, ask: Ask): Promise<Answering> {
  const [request] = view.requests
  const isPlan = request?.kind === 'plan' || view.inbox?.detail === 'plan'
  const heading = isPlan ? 'The agent has a plan:' : `The agent asks to use ${oneLine(request?.tool ?? 'a tool')}:`
  cli.note(`\n${cli.paintNote('yellow', heading)}\n${indent(plainText(text))}\n`)
  const line = await ask(`${isPlan ? 'Go ahead' : 'Allow it'}? (y, n, or what to do instead): `)
  const target = { session: view.id, request: request?.id }
  if (/^y(?:es)?$/i.test(line)) return () => bide.approve(target)
  return () => bide.deny({ ...target, text: /^no?$/i.test(line) ? undefined : line })
}

/** The labels that a line of numbers picks, or else the line itself. */
function chosen({ choices, multiple }: Question, line: string): string {
  const labels = line.split(/[\s,]+/).map((word) => (/^\d+$/.test(word) ? choices[Number(word) - 1]?.label : undefined))
  return labels.every(Boolean) && (multiple || labels.length === 1) ? labels.join(', ') : line
}
