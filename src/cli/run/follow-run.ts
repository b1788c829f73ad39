import { createInterface, type Interface } from 'node:readline/promises'
import { setTimeout as delay } from 'node:timers/promises'
import type { Bide } from '../../actors/contract/api.js'
import { BideError } from '../../actors/contract/bide-error.js'
import type { Question, Request } from '../../actors/contract/engine.js'
import type { Choice, Permissions, SessionView } from '../../actors/contract/views.js'
import { READING_MS } from '../../ui-bridge/client/reading-guard.js'
import type { Cli } from '../cli.js'
import type { SessionFeed, Update } from '../session-feed.js'
import { choicesOn } from '../text/choice-text.js'
import { describeRule } from '../text/rule-text.js'
import { paintDiff, formatQuestion } from '../text/session-text.js'
import { indent, oneLine, plainText } from '../text/terminal-text.js'
import { type Ending, endingOf, finalText, type Offers } from './run-outcome.js'
import type { Progress } from './run-progress.js'

export interface Run {
  cli: Cli
  bide: Bide
  feed: SessionFeed
  progress: Progress
  /** Aborts on a signal or at `--timeout`. */
  cut: AbortSignal
  /** The `--permissions` of a resumed run. Only a message gives it to the session, so without one the run applies it. */
  policy?: Permissions
  offers?: Offers
}

/** Follows a session until the run must end. There is no `ending` if it was cut short. */
export async function followRun(run: Run, first: SessionView): Promise<{ ending?: Ending; session: SessionView }> {
  const hasPerson = process.stdin.isTTY && process.stderr.isTTY
  let update: Update | undefined = { session: first, rows: [] }
  let session = first
  while (update) {
    session = update.session
    run.progress.show(update)
    const ending: Ending | undefined = endingOf(session, run.offers)
    const decided: Update | undefined = ending === 'permission' ? await applyPolicy(run, session) : undefined
    if (decided) {
      update = decided
      continue
    }
    const canAsk: boolean = hasPerson && (ending === 'question' || ending === 'permission')
    if (ending && !canAsk) return { ending, session }
    update = canAsk ? await getAnswer(run, session) : await run.feed.next(run.cut)
    if (!update && !run.cut.aborted) return { ending, session }
  }
  return { session }
}

async function applyPolicy(run: Run, asking: SessionView): Promise<Update | undefined> {
  const { bide, policy = 'ask' } = run
  const request = asking.requests[0]?.id
  // A countdown's command runs outside the engine's sandbox, so whether a policy covers it is the session's to say.
  if (policy === 'ask' || !request || asking.permissions === policy || asking.countdown?.phase === 'asking')
    return undefined
  return answer(run, asking, () => bide[policy === 'allow' ? 'approve' : 'deny']({ session: asking.id, request }))
}

const ASKS_AGAIN = ['refused', 'not_found', 'unreachable', 'invalid_argument', 'too_large', 'limit_reached']

async function answer({ cli, bide, feed }: Run, asking: SessionView, answering: Answering): Promise<Update> {
  const session = await answering().catch((error: unknown) => {
    if (!(error instanceof BideError) || !ASKS_AGAIN.includes(error.code)) throw error
    cli.note(plainText(error.message))
    return bide.get({ session: asking.id })
  })
  feed.follow(session)
  return { session, rows: [] }
}

/** Asks the person, unless someone answers from elsewhere first. Nothing, if the person leaves. */
async function getAnswer(run: Run, asking: SessionView): Promise<Update | undefined> {
  const { cli, bide, feed, cut } = run
  const over = new AbortController()
  const signal = AbortSignal.any([cut, over.signal])
  const subject = ({ requests, inbox }: SessionView): unknown => inbox?.key ?? requests[0]?.id ?? inbox?.raisedAt
  const answeredElsewhere = async (): Promise<Update | undefined> => {
    for (;;) {
      const update = await feed.next(signal)
      if (!update || subject(update.session) !== subject(asking)) return update
    }
  }
  const [answering, update] = await Promise.all([
    askPerson(cli, bide, asking, signal).finally(() => over.abort()),
    answeredElsewhere().finally(() => over.abort()),
  ])
  if (update) cli.note(cli.paintNote('dim', 'It was dealt with elsewhere.'))
  if (update || !answering) return update
  return answer(run, asking, answering)
}

type Ask = (prompt: string) => Promise<string>
/** Gives the answer to the agent, and resolves with the session as that left it. */
type Answering = () => Promise<SessionView>

/** Puts a session's question or request to the person at the terminal. Nothing, after Ctrl-D or once `signal` aborts. */
async function askPerson(cli: Cli, bide: Bide, view: SessionView, signal: AbortSignal): Promise<Answering | undefined> {
  const [request] = view.requests
  const text = await finalText(bide, view)
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  const closed = new AbortController()
  terminal.once('close', () => closed.abort())
  // Readline takes Ctrl-C as a key, so the run's own handler would never see it.
  terminal.on('SIGINT', () => process.emit('SIGINT'))
  const over = AbortSignal.any([signal, closed.signal])
  let isFirst = true
  const ask: Ask = async (prompt) => {
    if (isFirst && (await dropTypeAhead(terminal, over)))
      cli.note(cli.paintNote('dim', 'What you typed before this showed was not used.'))
    isFirst = false
    for (;;) {
      const line = (await terminal.question(cli.paintNote('bold', prompt), { signal: over })).trim()
      if (line) return line
    }
  }
  try {
    if (request?.questions?.length) return await askQuestions(cli, bide, view.id, request, ask)
    const verdict = choicesOn(view).find(({ action }) => action === 'approve')
    if (verdict) return await askVerdict(cli, bide, view, verdict, text, ask)
    cli.note(`\n${plainText(text)}\n`)
    const answer = await ask('Your answer (Ctrl-D to leave it for later): ')
    const { params } = choicesOn(view).find(({ action }) => action === 'send') ?? {}
    return async () => (await bide.send({ ...params, session: view.id, text: answer })).session
  } catch (error) {
    if (!over.aborted) throw error
    return undefined
  } finally {
    terminal.close()
  }
}

/** Waits until no key has come for a moment, and forgets those that came. Resolves with whether any did. */
async function dropTypeAhead(terminal: Interface, signal: AbortSignal): Promise<boolean> {
  let [keys, counted] = [0, -1]
  const count = (): void => void (keys += 1)
  process.stdin.on('keypress', count)
  try {
    while (keys > counted) {
      counted = keys
      await delay(READING_MS, undefined, { signal })
    }
  } finally {
    process.stdin.off('keypress', count)
  }
  if (terminal.line !== '') terminal.write(null, { ctrl: true, name: 'u' })
  return keys > 0
}

/** A lone word may be a slip or another tool's key, and one that starts with a yes is no refusal. */
const UNCLEAR_VERDICT = /^[!-~]*$|^.$|^(?:y|yes|yeah|yep|ok|okay|sure|allow|always|approve)\b/iu

const ALWAYS = /^always( repo(?:sitory)?)?(?: --prefix (.+))?$/i
const ALWAYS_WORDS = ['always', 'always repo']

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

async function askVerdict(
  cli: Cli,
  bide: Bide,
  view: SessionView,
  { params }: Choice,
  text: string,
  ask: Ask,
): Promise<Answering> {
  const [request] = view.requests
  const isPlan = request?.kind === 'plan' || view.inbox?.detail === 'plan'
  const heading = isPlan ? 'The agent has a plan:' : `The agent asks to use ${oneLine(request?.tool ?? 'a tool')}:`
  cli.note(`\n${cli.paintNote('yellow', heading)}\n${indent(paintDiff(text, cli.paintNote))}\n`)
  const target = { ...params, session: view.id }
  const forRule = choicesOn(view).filter(({ action }) => action === 'alwaysAllow')
  const widens = request?.asksFor && 'command' in request.asksFor ? ' [--prefix WORDS]' : ''
  for (const [at, { label }] of forRule.entries())
    cli.note(cli.paintNote('dim', `${ALWAYS_WORDS[at]}${widens}: ${label}`))
  for (;;) {
    const line = await ask(`${isPlan ? 'Go ahead' : 'Allow it'}? (y, n, or what to do instead): `)
    if (/^y(?:es)?$/i.test(line)) return () => bide.approve(target)
    if (/^no?$/i.test(line)) return () => bide.deny(target)
    const [isAlways, inRepository, prefix] = ALWAYS.exec(line) ?? []
    const rule = isAlways && forRule[inRepository ? 1 : 0]
    if (rule) {
      return async () => {
        cli.note(`Always allowed ${describeRule(await bide.alwaysAllow({ ...rule.params, session: view.id, prefix }))}`)
        return bide.get({ session: view.id })
      }
    }
    if (!UNCLEAR_VERDICT.test(line)) return () => bide.deny({ ...target, text: line })
    cli.note('Nothing was done. Type y to allow it, n to refuse, or a few words to refuse and say what to do instead.')
  }
}

/** The labels that a line of numbers picks, or else the line itself. */
function chosen({ choices, multiple }: Question, line: string): string {
  const labels = line.split(/[\s,]+/).map((word) => (/^\d+$/.test(word) ? choices[Number(word) - 1]?.label : undefined))
  return labels.every(Boolean) && (multiple || labels.length === 1) ? labels.join(', ') : line
}
