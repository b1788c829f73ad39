import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { createServer, type IncomingMessage } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import type { EngineSandbox } from './engine-sandbox.js'
import { needProgram } from './need-program.js'

const TOKEN = 'dummy-token'
const REPOSITORY = '/repos/acme/app/'
const LOG_HOST = 'logs.example'

export interface MockCheck {
  name: string
  /** Absent while it runs. */
  conclusion?: string
  log?: string
  /** Of an app other than Actions, which has no log. */
  summary?: string
  /** Each start of a workflow is a suite of its own, and only within one does a check replace another. */
  suite?: number
}

export interface MockCommit {
  /** Oldest first. One whose name comes again has been run again. */
  checks: MockCheck[]
  statuses?: { context: string; state: 'pending' | 'success' | 'failure' | 'error'; description?: string }[]
  workflows?: { name: string; status: string; conclusion: string | null }[]
}

interface Remark {
  by: string
  body: string
  state?: string
  path?: string
}

export interface MockPull {
  head: string
  state: 'open' | 'closed' | 'merged'
  reviews: Remark[]
  codeComments: Remark[]
  comments: Remark[]
}

interface Answer {
  status?: number
  headers?: Record<string, string | number>
  body: unknown
}

const refusal = (status: number, message: string): Answer => ({ status, body: { message, status: String(status) } })
const NOT_FOUND = refusal(404, 'Not Found')

/** One page, with GitHub's `Link` header. A query field that the route does not document is a fault of the client. */
function page(url: URL, all: unknown[], wrap: (items: unknown[]) => unknown, ...fields: string[]): Answer {
  for (const field of url.searchParams.keys()) expect(['per_page', 'page', ...fields]).toContain(field)
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), 100)
  const number = Number(url.searchParams.get('page') ?? 1)
  const next = new URL(url)
  next.searchParams.set('page', String(number + 1))
  const headers = number * size < all.length ? { link: `<${next}>; rel="next"` } : undefined
  return { headers, body: wrap(all.slice((number - 1) * size, number * size)) }
}

/**
 * Makes a sandbox's folder a clone of acme/app, and puts the real `gh` on its PATH. All that gh sends, to any host, comes
 * to this mock of GitHub's REST API through a socket in the sandbox. A push goes to a bare repository there.
 */
export async function githubMock({ root, home, cwd, env }: EngineSandbox) {
  symlinkSync(needProgram('gh'), join(env.PATH!, 'gh'))
  const socket = join(root, 'github.sock')
  mkdirSync(join(home, '.config/gh'), { recursive: true })
  writeFileSync(join(home, '.config/gh/config.yml'), `version: "1"\nhttp_unix_socket: ${socket}\n`)
  Object.assign(env, { GH_TOKEN: TOKEN, GH_NO_UPDATE_NOTIFIER: '1', DO_NOT_TRACK: '1' })
  const git = (...args: string[]): string => execFileSync('git', args, { cwd, env, encoding: 'utf8' }).trim()
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n')
  git('init', '-q', '--bare', join(root, 'pushed.git'))
  git('init', '-q', '-b', 'main')
  git('remote', 'add', 'origin', 'https://github.com/acme/app.git')
  git('remote', 'set-url', '--push', 'origin', join(root, 'pushed.git'))

  const github = {
    git,
    commits: new Map<string, MockCommit>(),
    pulls: new Map<number, MockPull>(),
    /** Anybody else has none. */
    permissions: { author: 'admin', maintainer: 'write', reader: 'read' } as Record<string, string>,
    requests: [] as string[],
    /** The answer to everything while it is set. */
    trouble: undefined as Answer | undefined,
    /** The answer of the host that has the logs, while it is set. */
    logTrouble: undefined as Answer | undefined,
    /** Makes a commit that GitHub has, with these checks. */
    push(checks: MockCheck[] = []): MockCommit & { sha: string } {
      git('commit', '-q', '--allow-empty', '-m', 'Change')
      const commit = { sha: git('rev-parse', 'HEAD'), checks }
      github.commits.set(commit.sha, commit)
      return commit
    },
  }
  const jobs: MockCheck[] = []
  const idOf = (check: MockCheck): number => jobs.indexOf(check) + 1 || jobs.push(check)

  function ofCommit(url: URL, sha: string, route: string): Answer {
    const { checks, statuses = [] } = github.commits.get(sha) ?? {}
    if (!checks) return route === 'status' ? NOT_FOUND : refusal(422, `No commit found for SHA: ${sha}`)
    if (route === 'status') {
      // With no status at all, the combined state is `pending` for ever.
      const isPending = statuses.length === 0 || statuses.some(({ state }) => state === 'pending')
      const state = statuses.some((one) => /failure|error/.test(one.state))
        ? 'failure'
        : isPending
          ? 'pending'
          : 'success'
      return page(url, statuses, (items) => ({ state, sha, total_count: statuses.length, statuses: items }))
    }
    const latest = [...new Map(checks.map((check) => [`${check.suite} ${check.name}`, check])).values()]
    const runs = (url.searchParams.get('filter') === 'all' ? checks : latest).map((check) => ({
      id: idOf(check),
      name: check.name,
      head_sha: sha,
      status: check.conclusion ? 'completed' : 'in_progress',
      conclusion: check.conclusion ?? null,
      app: { slug: check.summary ? 'another-app' : 'github-actions' },
      output: { title: null, summary: check.summary ?? null },
    }))
    return page(url, runs, (items) => ({ total_count: runs.length, check_runs: items }), 'filter')
  }

  function ofPull(url: URL, pull: MockPull | undefined, route: string): Answer {
    if (!pull) return NOT_FOUND
    const remarks = {
      'pulls/reviews': pull.reviews,
      'pulls/comments': pull.codeComments,
      'issues/comments': pull.comments,
    }[route]
    const { state, head } = pull
    if (!remarks) {
      const merged = state === 'merged'
      return { body: { state: merged ? 'closed' : state, merged, user: { login: 'author' }, head: { sha: head } } }
    }
    const all = remarks.map(({ by, ...rest }, index) => {
      const author_association = by in github.permissions ? 'COLLABORATOR' : 'NONE'
      return { id: index + 1, user: { login: by }, author_association, ...rest }
    })
    return page(url, all, (items) => items)
  }

  function answer({ method, url: path = '', headers }: IncomingMessage): Answer {
    const url = new URL(path, `https://${headers.host}`)
    github.requests.push(path)
    if (url.host === LOG_HOST) return github.logTrouble ?? { body: jobs[Number(path.slice(1)) - 1]?.log }
    expect([method, url.host]).toEqual(['GET', 'api.github.com'])
    if (github.trouble) return github.trouble
    if (!headers.authorization?.endsWith(` ${TOKEN}`)) return refusal(401, 'Bad credentials')
    const route = url.pathname.startsWith(REPOSITORY) ? url.pathname.slice(REPOSITORY.length) : ''
    const [kind = '', id = '', rest = '', last] = route.split('/')
    if (kind === 'commits' && /^(check-runs|status)$/.test(rest)) return ofCommit(url, id, rest)
    if (kind === 'pulls' || kind === 'issues') return ofPull(url, github.pulls.get(Number(id)), `${kind}/${rest}`)
    if (kind === 'collaborators' && rest === 'permission')
      return { body: { permission: github.permissions[id] ?? 'none' } }
    if (route === 'actions/runs') {
      const runs = github.commits.get(url.searchParams.get('head_sha') ?? '')?.workflows ?? []
      return page(url, runs, (items) => ({ total_count: runs.length, workflow_runs: items }), 'head_sha')
    }
    const hasLog = id === 'jobs' && last === 'logs' && jobs[Number(rest) - 1]?.log !== undefined
    return hasLog ? { status: 302, headers: { location: `https://${LOG_HOST}/${rest}` }, body: '' } : NOT_FOUND
  }

  const server = createServer((request, response) => {
    const { status = 200, headers, body } = answer(request)
    const type = typeof body === 'string' ? 'text/plain' : 'application/json; charset=utf-8'
    response.writeHead(status, { 'content-type': type, ...headers })
    response.end(typeof body === 'string' ? body : JSON.stringify(body))
  })
  await once(server.listen(socket), 'listening')
  onTestFinished(() => void server.close())
  return github
}
