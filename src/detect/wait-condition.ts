/** What ends a wait early. */
export type WaitCondition =
  | { pid: number }
  | { file: string }
  | { port: number }
  | { command: string; everySeconds: number }
  | { url: string }
  /** A git revision, or the number of a pull request. */
  | { checks: string }
  | { review: number }
  | { session: string }
  | { event: string }

export const USUAL_EVERY_SECONDS = 30

/** An event's name stands in the label that the agent trusts, so it has no quote or bracket. */
export const EVENT_NAME = /^[\p{L}\p{N}][\p{L}\p{N} _.:/#@-]{0,99}$/u
export const EVENT_NAME_RULE = 'up to 100 letters, digits, spaces and _.:/#@-'

export const WEB_ADDRESS_RULE = 'an http or https address with no user name or password'

export function isWebAddress(text: string): boolean {
  const url = URL.canParse(text) ? new URL(text) : undefined
  return url !== undefined && /^https?:$/.test(url.protocol) && url.username === '' && url.password === ''
}

/** Seven digits or more are the start of a commit's id. */
export function pullRequestOf(checks: string): number | undefined {
  const [, marked, bare] = /^(?:#(\d{1,9})|(\d{1,6}))$/.exec(checks) ?? []
  return Number(marked ?? bare) || undefined
}

/** Finishes the sentence "It waits until …". */
export function describeCondition(until: WaitCondition): string {
  if ('pid' in until) return `process ${until.pid} exits`
  if ('file' in until) return `${until.file} appears`
  if ('port' in until) return `port ${until.port} opens`
  if ('command' in until) return `\`${until.command}\` succeeds`
  if ('url' in until) return `${until.url} answers`
  if ('review' in until) return `pull request #${until.review} is reviewed`
  if ('session' in until) return `the session ${until.session} ends`
  if ('event' in until) return `the event "${until.event}" arrives`
  const pull = pullRequestOf(until.checks)
  return `the checks of ${pull ? `pull request #${pull}` : until.checks} end`
}
