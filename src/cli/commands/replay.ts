import type { Cli } from '../cli.js'
import type { Define } from '../registry.js'
import { formatTable } from '../text/format-table.js'
import { oneLine } from '../text/one-line.js'

export const replay: Define = (command, cli) => {
  command
    .argument('[path...]', "Claude Code or Codex transcripts, as files or folders; with none, Bide's own stored turns")
    .option('--all', 'with paths, list every turn end before the report')
    .action(async (paths: string[], { all = false }: { all?: boolean }) => {
      if (paths.length === 0) return replayStored(cli)
      const { reportHistory } = await import('../report-history.js')
      await reportHistory(cli, paths, all)
    })
}

async function replayStored(cli: Cli): Promise<void> {
  const { withDaemon } = await import('../with-daemon.js')
  await withDaemon(cli, 'read', async (bide) => {
    let checked = 0
    let changed = 0
    let cursor: string | null | undefined
    do {
      const page = await bide.replayAudit(cursor ? { cursor } : {})
      for (const change of page.items) {
        const { row, was, now } = change
        cli.print(change, () => formatTable([[`#${row.id}`, `${was} → ${now}`, oneLine(row.replyStart, 80)]]))
      }
      checked += page.checked
      changed += page.items.length
      cursor = page.next
    } while (cursor)
    cli.note(
      checked === 0
        ? 'Bide has stored no turn yet. To try the rules on your own history, run `bide replay ~/.claude/projects` or `bide replay ~/.codex/sessions`.'
        : `Today's rules would change ${changed} of ${checked} stored verdicts.`,
    )
  })
}
