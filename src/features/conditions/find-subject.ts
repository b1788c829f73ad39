import { BideError } from '../../actors/contract/bide-error.js'
import type { Core } from '../../actors/extension.js'
import { quoteName } from '../../detect/quote.js'
import { pullRequestOf, type WaitCondition } from '../../detect/wait-condition.js'
import { fingerprint } from '../../io/digest.js'
import { runProgram } from '../../io/engines/process/run-program.js'
import { findProgram } from '../../io/files.js'
import { chainOfWaits } from './look-at-session.js'
import type { Subject, Viewpoint } from './look.js'

/** The others are noticed with no actor: a process, a file and a port by the `wait` tool, and an event by its session. */
export type Watchable = Exclude<
  WaitCondition,
  { pid: number } | { file: string } | { port: number } | { event: string }
>

export function isWatchable(until: WaitCondition): until is Watchable {
  return !['pid', 'file', 'port', 'event'].some((field) => field in until)
}

type Place = Pick<Viewpoint, 'cwd' | 'env'>

export function placeOf(core: Core, sessionId: string): Place {
  const { cwd, env } = core.launch(sessionId)
  // Bide never saw the environment of an attached session.
  const { BIDE_SESSION, ...own } = core.context(sessionId)?.is('attached') ? (process.env as Place['env']) : env
  return { cwd, env: own }
}

/** The same for two sessions in which `gh` is the same program with the same login. */
export function loginOf({ env }: Place): string {
  const named = Object.entries(env).filter(([name]) =>
    /^(GH_|GITHUB_(ENTERPRISE_)?TOKEN$|(XDG_CONFIG_)?HOME$)/.test(name),
  )
  return fingerprint(findProgram('gh', env), named.sort())
}

async function git({ cwd, env }: Place, ...args: string[]): Promise<string> {
  const program = findProgram('git', env)
  if (!program) throw new BideError('refused', "git is not on the session's PATH; the user must install it.")
  return (await runProgram(program, ['-C', cwd, ...args], env)).stdout.trim()
}

async function commitOf(place: Place, revision: string): Promise<string> {
  if (/^[0-9a-f]{40}$/.test(revision)) return revision
  const commit = await git(place, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`)
  if (/^[0-9a-f]+$/.test(commit)) return commit
  const cure = 'name one such as HEAD, or a pull request as #12'
  throw new BideError('invalid_argument', `git knows no commit ${quoteName(revision)} in ${place.cwd}; ${cure}.`)
}

/**
 * Pins a condition down, or throws why it cannot be watched. Two sessions get the same `key` only if a look from either
 * would find the same, so that none sees through another's login.
 */
export async function findSubject(
  core: Core,
  sessionId: string,
  until: Watchable,
): Promise<{ subject: Subject; key: string }> {
  const keyed = (subject: Subject, ...scope: unknown[]): { subject: Subject; key: string } => ({
    subject,
    key: fingerprint(subject, scope),
  })
  if ('url' in until) return keyed({ kind: 'url', url: new URL(until.url).href })
  if ('session' in until) {
    const id = core.resolve(until.session)
    const chain = chainOfWaits(core, id, sessionId)
    if (!chain) return keyed({ kind: 'session', id })
    const cycle = [chain.at(-1) ?? '', ...chain].map(quoteName).join(' waits for ')
    throw new BideError(
      'refused',
      `That would be a cycle of waits, which never ends: ${cycle}. Send a message instead.`,
    )
  }
  const place = placeOf(core, sessionId)
  if ('command' in until) {
    const { command, everySeconds } = until
    return keyed({ kind: 'command', command, everySeconds }, place.cwd, Object.entries(place.env).sort())
  }
  // Two clones or work trees with the same remotes are one repository to gh.
  const remotes = await git(place, 'config', '--get-regexp', String.raw`^remote\..*\.(url|gh-resolved)$`)
  const scope = [loginOf(place), remotes || place.cwd]
  if ('review' in until) return keyed({ kind: 'review', pull: until.review }, scope)
  const pull = pullRequestOf(until.checks)
  return keyed({ kind: 'checks', of: pull ? { pull } : { commit: await commitOf(place, until.checks) } }, scope)
}
