import { readFile } from 'node:fs/promises'
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http'
import { extname, join } from 'node:path'
import type { Results } from '../../actors/contract/api.js'
import { BideError } from '../../actors/contract/bide-error.js'
import { isToken, refusalOf } from './access.js'
import type { BridgeOptions, Counts } from './bridge-options.js'
import { EVENT_STATUSES, takeEvent } from './take-event.js'

/** The supervisor's and the bridge's figures, in Prometheus's text form. */
function formatMetrics(status: Results['status'], counts: Counts): string {
  const byStatus = Object.entries(status.sessions).map(([name, count]) => `{status="${name}"} ${count}`)
  const metrics: [name: string, help: string, samples: number | string[]][] = [
    ['sessions', 'Sessions by status.', byStatus],
    ['inbox_sessions', 'Sessions that need the user.', status.inbox],
    ['queue_length', 'Sessions that wait for a slot, or for other sessions.', status.sessions.queued],
    ['cost_usd_total', "What this host's sessions have cost, as their engines tell it.", status.costUsd?.total ?? 0],
    ['cost_today_usd', 'The part of that since midnight.', status.costUsd?.today ?? 0],
    ['loaded_sessions', 'Sessions whose actors are in memory.', status.loaded],
    ['engine_processes', 'Engine processes that are running.', status.engines],
    ['problems', 'Damaged records and other trouble.', status.problems.length],
    ['start_time_seconds', 'When the supervisor started.', status.startedAt / 1000],
    ['resident_memory_bytes', "The daemon's resident memory.", process.memoryUsage.rss()],
    ['bridge_clients', 'Clients that are signed in.', counts.clients],
    ['bridge_requests_total', 'Requests received.', counts.requests],
    ['bridge_errors_total', 'Messages that got an error.', counts.errors],
    ['bridge_refused_total', 'Callers turned away for their token, Host, Origin or version.', counts.refused],
    ['bridge_dropped_total', 'Clients dropped for not reading.', counts.dropped],
  ]
  const lines = metrics.flatMap(([name, help, samples]) => [
    `# HELP bide_${name} ${help}`,
    `# TYPE bide_${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}`,
    ...(Array.isArray(samples) ? samples : [` ${samples}`]).map((sample) => `bide_${name}${sample}`),
  ])
  return `${lines.join('\n')}\n`
}

interface HttpAnswer {
  status: number
  headers: OutgoingHttpHeaders
  body: string | Buffer
}

const POLICY = [
  ...['default-src', 'base-uri', 'form-action', 'frame-ancestors'].map((name) => `${name} 'none'`),
  ...['script-src', 'style-src', 'img-src', 'font-src', 'connect-src', 'worker-src', 'manifest-src'].map(
    (name) => `${name} 'self'`,
  ),
].join('; ')

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.webmanifest': 'application/manifest+json',
  '.woff2': 'font/woff2',
}

/** No part starts with a dot and nothing is decoded, so a path cannot leave the console's folder. */
const FILE_PATH = /^(?:\/[\w-][\w.-]*)+$/

export async function answerHttp(
  request: IncomingMessage,
  options: BridgeOptions,
  counts: Counts,
): Promise<HttpAnswer> {
  const refusal = await refusalOf(request, options)
  if (refusal) {
    counts.refused++
    return failure(403, 'unauthorized', refusal)
  }
  if (request.method === 'POST' && request.url?.split('?')[0] === '/events')
    return answerEvent(request, options, counts)
  if (request.method !== 'GET' && request.method !== 'HEAD') {
    return failure(405, 'bad_request', 'Only GET is served; actions go over the WebSocket.', { Allow: 'GET, HEAD' })
  }
  const [path = '/'] = (request.url ?? '/').split('?')
  if (path === '/healthz') return answer(200, 'application/json', '{"ok":true}\n')
  if (path !== '/metrics') return consoleFile(path === '/' ? '/index.html' : path, options.consoleDir)
  if (!isToken(/^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '', options.token)) {
    counts.refused++
    const cure = "The token is wrong or missing; send the data folder's `token` as `Authorization: Bearer TOKEN`."
    return failure(401, 'unauthorized', cure, { 'WWW-Authenticate': 'Bearer' })
  }
  return answer(200, 'text/plain; version=0.0.4; charset=utf-8', formatMetrics(await options.bide.status(), counts))
}

async function answerEvent(request: IncomingMessage, options: BridgeOptions, counts: Counts): Promise<HttpAnswer> {
  try {
    return answer(202, 'application/json', `${JSON.stringify(await takeEvent(request, options))}\n`)
  } catch (error) {
    if (!(error instanceof BideError)) throw error
    if (error.code === 'unauthorized') counts.refused++
    // The rest of a refused body is never read.
    const headers = { Connection: 'close', ...(error.code === 'limit_reached' && { 'Retry-After': 60 }) }
    return failure(EVENT_STATUSES[error.code] ?? 503, error.code, error.message, headers)
  }
}

async function consoleFile(path: string, folder: string | undefined): Promise<HttpAnswer> {
  const type = TYPES[extname(path)]
  const body = folder && type && FILE_PATH.test(path) && (await readFile(join(folder, path)).catch(() => undefined))
  if (!body) {
    const cause = path === '/index.html' ? 'The console is not built; run `npm run build`.' : 'There is no such page.'
    return failure(404, 'not_found', cause)
  }
  // An asset's name holds the hash of its content.
  return answer(200, type, body, path.startsWith('/assets/') ? { 'Cache-Control': 'max-age=31536000, immutable' } : {})
}

function failure(status: number, code: string, message: string, headers?: OutgoingHttpHeaders): HttpAnswer {
  return answer(status, 'application/json', `${JSON.stringify({ error: { code, message } })}\n`, headers)
}

function answer(status: number, type: string, body: string | Buffer, more: OutgoingHttpHeaders = {}): HttpAnswer {
  const headers = {
    'Content-Type': type,
    'Content-Length': Buffer.byteLength(body),
    'Content-Security-Policy': POLICY,
    'X-Content-Type-Options': 'nosniff',
    'Referrer-Policy': 'no-referrer',
    'Cache-Control': 'no-store',
    ...more,
  }
  return { status, headers, body }
}
