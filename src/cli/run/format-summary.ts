import { formatDuration } from '../text/format-duration.js'
import { plainText } from '../text/plain-text.js'
import { describeOutcome } from './describe-outcome.js'
import { EXIT_CODES } from './ending-of.js'
import type { Outcome } from './run-session.js'

/** A run as Markdown, for a build server's job page. The agent's words are fenced, so they cannot load or link anything. */
export function formatSummary(outcome: Outcome, tookMs: number): string {
  const { ending, session, text } = outcome
  const facts = [
    `Exit code: ${EXIT_CODES[ending]}`,
    `Session: ${escaped(session.name)} (${session.id})`,
    `Engine: ${escaped(session.engine)}`,
    `Took: ${formatDuration(tookMs)}`,
    ...(session.costUsd === null ? [] : [`Cost of the session: $${session.costUsd.toFixed(2)}`]),
  ]
  const advice = describeOutcome(outcome)
  const isReply = EXIT_CODES[ending] === 0 || ending === 'question'
  const blocks = [isReply ? text : '', advice].filter(Boolean).map(fenced)
  return `${[`### Bide: ${ending.replace('_', ' ')}`, facts.map((fact) => `- ${fact}`).join('\n'), ...blocks].join('\n\n')}\n\n`
}

function escaped(text: string): string {
  return plainText(text)
    .replace(/\s+/g, ' ')
    .replace(/[!-,:-@[-`{-~]/g, '\\$&')
}

function fenced(raw: string): string {
  const text = plainText(raw)
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1)
  return `${fence}text\n${text}\n${fence}`
}
