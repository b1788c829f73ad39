import type { Invocation } from './invocation.js'
import { type OptionSyntax, parseOptions } from './parse-options.js'
import { readCommandLine } from './read-command-line.js'

const CONTAINER_LOGS: OptionSyntax = { short: 'ncl', long: 'tail since until container selector namespace' }
const LOG_READERS = new Map<string, OptionSyntax>([
  ['tail', { short: 'ncsb', long: 'lines bytes pid sleep-interval' }],
  ['journalctl', { short: 'uptoSUDgMFc', long: 'unit priority identifier output since until grep' }],
])

/** Whether a program goes on showing new output until it is ended. */
export function follows({ program, args }: Invocation): boolean {
  if (program === 'watch') return true
  const syntax = LOG_READERS.get(program)
  if (syntax) return parseOptions(args, syntax).has('-f', '-F', '--follow')
  if (!/^((docker|podman)(-compose)?|kubectl|oc)$/.test(program)) return false
  const logsAt = args.findIndex(({ value }) => value === 'logs')
  const { options } = parseOptions(logsAt < 0 ? [] : args.slice(logsAt + 1), CONTAINER_LOGS)
  return options.some(({ name, value }) => (name === '-f' || name === '--follow') && value?.value !== 'false')
}

const names = (list: string): string[] => list.trim().split(/\s+/)

/** Programs that only launch the program named after them. */
const LAUNCHER =
  /^(npx|bunx|pnpx|uvx|cross-env|dotenv|(npm|pnpm|yarn) (exec|dlx)|(uv|poetry|pipenv|pdm|hatch) run|bundle exec|python[\d.]* -m)( |$)/
const TASK_RUNNERS = names(
  'npm pnpm yarn bun deno make just task turbo nx lerna rake composer mix gradle gradlew mvn mvnw',
)
const RUNNER_OPTIONS_WITH_VALUE = names('--prefix --filter -F --workspace -w -C --cwd --dir workspace')
const SERVICE_TASK =
  /^(dev|develop|start|serve|server|preview|storybook|bootRun|spring-boot:run|quarkus:dev|phx\.server)([:_-]|$)|(^|[:_-])(watch|dev-?server)([:_-]|$)|:(serve|start)$/
const FINITE_TASK = /(^|[:_-])(build|setup|install|migrate|seed|deps|check|lint|stop|down)$/
const SERVERS = names(`nodemon ts-node-dev node-dev http-server live-server serve json-server browser-sync
  webpack-dev-server http.server SimpleHTTPServer uvicorn gunicorn hypercorn daphne puma unicorn rackup air watchexec
  entr watchmedo ptw pytest-watch cargo-watch redis-server mongod mysqld postgres memcached nginx ngrok jupyter-lab
  jupyter-notebook tensorboard`)
/** Programs that serve when their first operand is one of these; `-` stands for none. */
const SERVING_SUBCOMMANDS = new Map(
  Object.entries({
    '- dev serve preview': 'vite',
    '- dev start': 'next',
    '- serve watch': 'parcel',
    'dev start serve preview develop': `nuxt nuxi astro remix gatsby ng vue-cli-service react-scripts webpack expo wrangler
      netlify vercel storybook docusaurus vitepress mkdocs jekyll mdbook trunk ollama fastapi`,
    'server s serve': 'rails hugo',
    run: 'flask streamlit caddy',
    watch: 'cargo dotnet tsx vitest gulp grunt',
    'lab notebook': 'jupyter',
  }).flatMap(([subcommands, programs]) => names(programs).map((program) => [program, names(subcommands)] as const)),
)
/** For these `-w` is `--watch`. */
const SHORT_WATCH = names('tsc rollup webpack sass tailwindcss babel mocha vitest swc')
/** These watch something that ends. */
const WATCHES_TO_AN_END = names('gh glab')

function withoutLaunchers(words: readonly string[]): readonly string[] {
  const [program = '', ...args] = words
  const name = program.slice(program.lastIndexOf('/') + 1).replace(/(?<=.)@.*/, '')
  const launcher = LAUNCHER.exec([name, ...args.slice(0, 1)].join(' '))?.[1]
  if (!launcher) return [name, ...args]
  const rest = words.slice(launcher.split(' ').length)
  const start = rest.findIndex((word) => !word.startsWith('-') && !word.includes('='))
  return start < 0 ? [name] : withoutLaunchers(rest.slice(start))
}

function runsServiceTask(args: readonly string[]): boolean {
  const task = args.find(
    (word, at) =>
      !/^(-.*|run|run-script|task)$/.test(word) &&
      ![word, args[at - 1] ?? ''].some((option) => RUNNER_OPTIONS_WITH_VALUE.includes(option)),
  )
  return task !== undefined && SERVICE_TASK.test(task) && !FINITE_TASK.test(task)
}

function isService(invocation: Invocation): boolean {
  if (invocation.timeLimited) return false
  if (follows(invocation)) return true
  const words = [invocation.program, ...invocation.args.map(({ value }) => value)]
  const [program = '', ...args] = withoutLaunchers(words.filter((word, at) => at !== 1 || word !== '-u'))
  if (WATCHES_TO_AN_END.includes(program) || args.some((word) => /^--(help|version)$/.test(word))) return false
  if (args.some((word) => /^--watch(All)?(=true)?$/.test(word))) return true
  if (SERVERS.includes(program) || (SHORT_WATCH.includes(program) && args.includes('-w'))) return true
  if (TASK_RUNNERS.includes(program)) return runsServiceTask(args)
  if (/^(docker|podman)(-compose)?$/.test(program)) {
    return (
      args.includes('up') && !args.some((word) => /^(-d|--detach|--wait|--abort-on-.*|--exit-code-from.*)$/.test(word))
    )
  }
  if (program === 'php') return args.includes('-S') || args.includes('serve')
  if (args.includes('runserver') || args.includes('port-forward')) return true
  const subcommands = SERVING_SUBCOMMANDS.get(program) ?? []
  const [first = '-'] = args
  return subcommands.includes(first.startsWith('-') && !args.includes('build') ? '-' : first)
}

/**
 * Whether a command line starts something that is not meant to end: a dev server, a watcher or a followed log.
 * Nobody waits for those, so they are no background jobs.
 */
export function isServiceCommand(text: string): boolean {
  return readCommandLine(text)?.invocations.some(isService) ?? false
}
