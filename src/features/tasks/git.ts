import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import { cutEnd } from '../../detect/cut-text.js'
import { withoutStores } from '../../io/store/store-descriptors.js'

/** For the commands that run no hook. Reading every file of a very large checkout takes minutes. */
const TIMEOUT_MS = 10 * 60_000
const MAX_OUTPUT_CHARS = 100_000_000
const COMPLAINT_CHARS = 2000

/** A git hook that starts Bide hands these down, and they would point every command at its own repository. */
const NAMES_A_REPOSITORY = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/

export const BIDE_AS_AUTHOR = {
  GIT_AUTHOR_NAME: 'Bide',
  GIT_AUTHOR_EMAIL: 'bide@localhost',
  GIT_COMMITTER_NAME: 'Bide',
  GIT_COMMITTER_EMAIL: 'bide@localhost',
}

type Environment = Record<string, string>

/** The user's own `git`, in one folder. No argument passes through a shell. */
export class Git {
  private constructor(
    readonly cwd: string,
    readonly env: Environment,
  ) {}

  static at(cwd: string, env: Environment): Git {
    const own = Object.entries(env).filter(([name]) => !NAMES_A_REPOSITORY.test(name))
    // Without optional locks, a look at the user's checkout never gets in the way of their own command.
    return new Git(cwd, { ...Object.fromEntries(own), GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' })
  }

  with(more: Environment, cwd = this.cwd): Git {
    return new Git(cwd, { ...this.env, ...more })
  }

  /** Past `maxChars` of output the command is ended, and `isCut` says so. */
  async attempt(
    args: string[],
    { input = '', maxChars = MAX_OUTPUT_CHARS } = {},
  ): Promise<{ ok: boolean; output: string; complaint: string; isCut: boolean }> {
    const { cwd, env } = this
    const child = withoutStores(['pipe', 'pipe', 'pipe'], (stdio) =>
      spawn('git', args, { cwd, env, stdio, signal: AbortSignal.timeout(TIMEOUT_MS) }),
    )
    let [output, complaint] = ['', '']
    child.stdout?.setEncoding('utf8').on('data', (text: string) => (output += text).length > maxChars && child.kill())
    child.stderr
      ?.setEncoding('utf8')
      .on('data', (text: string) => (complaint = cutEnd(complaint + text, COMPLAINT_CHARS)))
    child.stdin?.on('error', () => {}).end(input)
    await once(child, 'close').catch((error: unknown) => {
      const cure = 'see that the folder exists, and that git is on the PATH'
      throw new BideError('refused', `git could not be run in ${cwd} (${messageOf(error)}); ${cure}.`)
    })
    const isCut = output.length > maxChars
    return { ok: child.exitCode === 0, output: output.slice(0, maxChars), complaint: complaint.trim(), isCut }
  }

  /** Its output, without the last line end. It throws what git says if that fails. */
  async run(args: string[], input?: string): Promise<string> {
    const { ok, output, complaint, isCut } = await this.attempt(args, { input })
    if (ok && !isCut) return output.replace(/\n$/, '')
    throw new BideError('refused', `git ${args[0]} failed in ${this.cwd}: ${complaint || 'it was cut short'}`)
  }

  /** For a command with `-z`. */
  async list(args: string[]): Promise<string[]> {
    return (await this.run(args)).split('\0').filter(Boolean)
  }

  /** For a command whose failure is an answer. */
  async ask(...args: string[]): Promise<string | undefined> {
    const { ok, output } = await this.attempt(args)
    return ok ? output.replace(/\n$/, '') : undefined
  }

  conflicts(): Promise<string[]> {
    return this.list(['diff', '--name-only', '-z', '--diff-filter=U'])
  }

  commitOf(name: string): Promise<string | undefined> {
    return this.ask('rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`)
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return (await this.ask('merge-base', '--is-ancestor', ancestor, commit)) !== undefined
  }

  /** A build server often has no name to commit under, and then the commits are Bide's. */
  async ableToCommit(): Promise<Git> {
    return (await this.ask('var', 'GIT_AUTHOR_IDENT')) === undefined ? this.with(BIDE_AS_AUTHOR) : this
  }
}
