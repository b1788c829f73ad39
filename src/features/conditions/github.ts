import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { z } from 'zod'
import { messageOf } from '../../actors/contract/bide-error.js'
import { cutEnd } from '../../detect/cut-text.js'
import { quote } from '../../detect/quote.js'
import { readJson } from '../../detect/read-json.js'
import { findProgram } from '../../io/files.js'
import { LookEnded, type Viewpoint } from './look.js'

const REQUEST_TIMEOUT_MS = 60_000
/** Of a longer answer, which only a log can be, the start and the end are kept. */
const KEPT_CHARS = 16_000_000
const KEPT_END_CHARS = 64_000
const PER_PAGE = 100
const MAX_PAGES = 30
/** GitHub asks for this much patience after a rate limit that names no time. */
const UNNAMED_RESET_MS = 60_000
const GH_NEEDS_LOGIN = 4
/** A recent gh prints a coloured log only with this flag, which an older one refuses. `quote` takes the colours out. */
const PRINT_COLOURS = '--allow-escape-sequences'
/** What gh says when the folder leads it to no repository. */
const NO_REPOSITORY = /not a git repository|no git remotes|none of the git remotes|unable to (determine|expand)/i

interface Answer {
  status: number
  header(name: string): string | undefined
  body: string
}

const refusal = z.object({ message: z.string() })

const broken = (saw: string): LookEnded => new LookEnded({ outcome: 'broken', saw })
const failing = (saw: string): LookEnded => new LookEnded({ outcome: 'failing', saw })
const said = (text: string): string => quote(cutEnd(text, 300))

function resetOf({ status, header, body }: Answer, now: number): number | undefined {
  if (status !== 403 && status !== 429) return undefined
  if (Number(header('retry-after'))) return now + Number(header('retry-after')) * 1000
  if (header('x-ratelimit-remaining') === '0')
    return Number(header('x-ratelimit-reset')) * 1000 || now + UNNAMED_RESET_MS
  return status === 429 || /rate limit/i.test(body) ? now + UNNAMED_RESET_MS : undefined
}

/** GitHub's REST API for the repository of a session's folder, through the user's own `gh`. It only reads. */
export class GitHub {
  /** `limit` is shared by all the watches of one login. */
  constructor(
    private readonly from: Viewpoint,
    private readonly limit: { resetAt: number },
  ) {}

  /** Undefined if the answer has one of the `expected` statuses. */
  async find<Value>(path: string, shape: z.ZodType<Value>, expected: number[]): Promise<Value | undefined> {
    const answer = await this.#request(path, expected)
    return answer && this.#read(answer, shape)
  }

  async get<Value>(path: string, shape: z.ZodType<Value>): Promise<Value> {
    return (await this.find(path, shape, [])) as Value
  }

  /** Every page of a list. Undefined as for `find`. */
  async list<Item>(path: string, page: z.ZodType<Item[]>, expected: number[] = []): Promise<Item[] | undefined> {
    const items: Item[] = []
    for (let number = 1; number <= MAX_PAGES; number += 1) {
      const query = `${path.includes('?') ? '&' : '?'}per_page=${PER_PAGE}&page=${number}`
      const answer = await this.#request(path + query, expected)
      if (!answer) return undefined
      items.push(...this.#read(answer, page))
      if (!answer.header('link')?.includes('rel="next"')) return items
    }
    throw broken(`GitHub lists more than ${MAX_PAGES} pages for ${path}, which is more than Bide reads.`)
  }

  /** Undefined if there is none, or it has expired. */
  async log(jobId: number): Promise<string | undefined> {
    return (await this.#request(`actions/jobs/${jobId}/logs`, [403, 404, 410]))?.body
  }

  #read<Value>({ body }: Answer, shape: z.ZodType<Value>): Value {
    const read = readJson(shape, body)
    if (read !== undefined) return read
    throw failing("GitHub's answer was cut short, or is not of the form that it documents.")
  }

  #assertUnlimited(): void {
    const { resetAt } = this.limit
    if (resetAt <= this.from.now()) return
    const saw = `GitHub's rate limit is reached, until ${new Date(resetAt).toISOString()}.`
    throw new LookEnded({ outcome: 'failing', saw, notBefore: resetAt })
  }

  async #request(path: string, expected: number[]): Promise<Answer | undefined> {
    this.#assertUnlimited()
    const answer = await this.#ask(`repos/{owner}/{repo}/${path}`)
    const { status, body } = answer
    if (status < 300) return answer
    const now = this.from.now()
    const resetAt = resetOf(answer, now)
    // The two clocks may differ, so a reset that seems past still earns a pause.
    if (resetAt !== undefined) this.limit.resetAt = Math.max(resetAt, now + 1000)
    this.#assertUnlimited()
    if (expected.includes(status)) return undefined
    const words = said(readJson(refusal, body)?.message ?? body)
    if (status >= 500) throw failing(`GitHub answered ${status}.`)
    if (status === 401) throw broken(`GitHub refuses the login of gh; the user must run \`gh auth login\`.\n${words}`)
    throw broken(
      `GitHub answered ${status} for ${path.split('?')[0]}; check that it exists, and that gh may read it.\n${words}`,
    )
  }

  async #ask(endpoint: string, flags: string[] = []): Promise<Answer> {
    const { code, stdout, stderr } = await this.#run(['api', '--include', ...flags, endpoint])
    if (flags.length === 0 && stderr.includes(PRINT_COLOURS)) return this.#ask(endpoint, [PRINT_COLOURS])
    const [head, status] = /^HTTP\/\S+ (\d{3})[^]*?\r?\n\r?\n/.exec(stdout) ?? []
    if (head) {
      const header = (name: string): string | undefined => new RegExp(`^${name}: *(.*)`, 'im').exec(head)?.[1]
      return { status: Number(status), header, body: stdout.slice(head.length) }
    }
    if (code === GH_NEEDS_LOGIN) throw broken('gh is not logged in; the user must run `gh auth login`.')
    if (NO_REPOSITORY.test(stderr)) throw broken(`gh finds no GitHub repository in ${this.from.cwd}.\n${said(stderr)}`)
    throw failing(`gh did not reach GitHub.\n${said(stderr || 'It gave no answer in time.')}`)
  }

  async #run(args: string[]): Promise<{ code: unknown; stdout: string; stderr: string }> {
    const { cwd, signal } = this.from
    // These would colour the answer, or send it through a pager.
    const { GH_FORCE_TTY, CLICOLOR_FORCE, GH_DEBUG, ...env } = this.from.env
    const program = findProgram('gh', env)
    if (!program) throw broken("gh is not on the session's PATH; the user must install the GitHub CLI and log in.")
    const child = spawn(program, args, {
      cwd,
      env: { ...env, GH_NO_UPDATE_NOTIFIER: '1' },
      signal,
      timeout: REQUEST_TIMEOUT_MS,
      stdio: ['ignore', 'pipe', 'pipe'],
    })
    let [start, end, stderr] = ['', '', '']
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      if (start.length < KEPT_CHARS) start += text
      else end = (end + text).slice(-KEPT_END_CHARS)
    })
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-KEPT_END_CHARS)))
    const [code] = await once(child, 'close').catch((error: unknown) => {
      throw broken(`gh could not be started in ${cwd} (${messageOf(error)}).`)
    })
    return { code, stdout: code === null ? '' : start + end, stderr }
  }
}
