// How the command, the console and the daemon put a task into words.

/** What a queued session waits for, as in "login, which failed". */
export function waitsFor({ task }: { task?: { obstacles: { name: string; why: string }[] } | null }): string {
  const words = (task?.obstacles ?? []).map(({ name, why }) => {
    if (why === 'spent') return 'tomorrow, as maxDailyUsd is spent'
    return why === 'unfinished' ? name : `${name}, which ${why === 'failed' ? why : `was ${why}`}`
  })
  return words.join('; ') || 'a free slot'
}

/** The headings of a report, in its order. */
export const REPORT_GROUPS = {
  needs_you: 'Needs you',
  failed: 'Failed',
  passed: 'Passed',
  merged: 'Merged',
  going: 'Still going',
  stopped: 'Stopped',
}

export function formatChanges({ files, added, removed }: Record<'files' | 'added' | 'removed', number>): string {
  return `${files} ${files === 1 ? 'file' : 'files'}, +${added} -${removed}`
}

export function formatCost({ costUsd, tokens }: { costUsd: number | null; tokens: number }): string {
  if (costUsd !== null) return `$${costUsd.toFixed(2)}`
  return tokens === 0 ? '-' : `${tokens < 10_000 ? tokens : `${Math.round(tokens / 1000)}k`} tokens`
}
