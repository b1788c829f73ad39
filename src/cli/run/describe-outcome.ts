import { nameInCommand } from '../text/name-in-command.js'
import { oneLine } from '../text/one-line.js'
import type { Outcome } from './run-session.js'

/** Why a run ended and how to go on, in one sentence. Empty if all went well. */
export function describeOutcome({ ending, session, text, goesOn }: Outcome): string {
  const name = nameInCommand(session)
  const resume = (prompt: string): string => `\`bide run --resume ${name} "${prompt}"\``
  const next = goesOn
    ? `it goes on under the daemon (\`bide log -f ${name}\`)`
    : `go on with ${resume(session.inbox?.reason === 'question' ? '…' : 'Go on')}`
  switch (ending) {
    case 'finished':
    case 'resting':
    case 'archived':
      return ''
    case 'error':
      return text
    case 'question':
      if (session.inbox?.detail !== 'plan') return `The agent has a question; answer it with ${resume('…')}.`
      return `The agent has a plan; ${goesOn ? `use \`bide approve ${name}\`, or ` : ''}answer it with ${resume('…')}.`
    case 'permission':
      return `The agent needs a permission that nobody gave (${oneLine(text, 500)}); give it with \`bide run --resume ${name} --permissions allow\`.`
    case 'wait_timeout':
      return `${text} Go on with ${resume('Check on it')}.`
    case 'timeout':
      return `The --timeout has passed with the session ${session.status}; ${next}.`
    case 'stopped':
      return `The session was stopped; go on with ${resume('Go on')}.`
    case 'interrupted':
    case 'terminated':
      return `The run was ${ending} and the session's processes were ended; ${next}.`
  }
}
