import { nameInCommand } from '../text/name-in-command.js'
import type { Outcome } from './run-session.js'

/** Why a run ended and how to go on, in one sentence. Empty if all went well. */
export function describeOutcome({ ending, session, text, goesOn }: Outcome): string {
  const name = nameInCommand(session)
  const resume = (prompt: string, flags = ''): string => `\`bide run --resume ${name}${flags} "${prompt}"\``
  const next = goesOn ? `it goes on under the daemon (\`bide log -f ${name}\`)` : `go on with ${resume('Go on')}`
  switch (ending) {
    case 'finished':
    case 'resting':
    case 'archived':
      return ''
    case 'error':
      return text
    case 'question':
      if (session.requests[0]?.kind !== 'plan') return `The agent has a question; answer it with ${resume('…')}.`
      return `The agent has a plan; ${goesOn ? `use \`bide approve ${name}\`, or ` : ''}answer it with ${resume('…')}.`
    case 'permission': {
      const cure = goesOn
        ? `use \`bide approve ${name}\` or \`bide deny ${name}\``
        : `go on with ${resume('Go on', ' --permissions allow')}`
      return `The agent needs a permission that nobody gave (${text}); ${cure}.`
    }
    case 'wait_timeout':
      return `${text.replace(/\.$/, '')}; go on with ${resume('Check on it')}.`
    case 'timeout':
      return `The --timeout has passed with the session ${session.status}; ${next}.`
    case 'stopped':
      return `The session was stopped; go on with ${resume('Go on')}.`
    case 'interrupted':
    case 'terminated':
      return `The run was ${ending} and the session's processes were ended; ${next}.`
  }
}
