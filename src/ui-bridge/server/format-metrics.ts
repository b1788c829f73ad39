import type { Results } from '../../actors/contract/api.js'
import type { Counts } from './bridge-options.js'

/** The supervisor's and the bridge's figures, in Prometheus's text form. */
export function formatMetrics(status: Results['status'], counts: Counts): string {
  const byStatus = Object.entries(status.sessions).map(([name, count]) => `{status="${name}"} ${count}`)
  const metrics: [name: string, help: string, samples: number | string[]][] = [
    ['sessions', 'Sessions by status.', byStatus],
    ['inbox_sessions', 'Sessions that need the user.', status.inbox],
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
