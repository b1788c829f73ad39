import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { BideError } from '../../actors/contract/bide-error.js'
import { parseDuration } from '../arguments.js'
import type { Cli } from '../cli.js'
import type { Define } from '../registry.js'
import { formatBytes, formatDuration, oneLine } from '../text/terminal-text.js'
import { withDaemon } from '../with-daemon.js'

export const prune: Define = (command, cli) => {
  command
    .requiredOption('--older-than <duration>', 'since its last change, such as 90d', (text) =>
      parseDuration(text, '--older-than', { anyLength: true }),
    )
    .option('--dry-run', 'only say which would go')
    .action(({ olderThan, dryRun = false }: { olderThan: number; dryRun?: boolean }) =>
      withDaemon(cli, 'read', async (bide) => {
        const { pruned, kept } = await bide.prune({ olderThanMs: olderThan, dryRun })
        for (const { id, name, updatedAt } of pruned) {
          const text = `${id}  ${oneLine(name)}, unchanged for ${formatDuration(Date.now() - updatedAt)}`
          cli.print({ id, name, updatedAt, deleted: !dryRun }, text)
        }
        for (const { why } of kept) cli.note(`Kept: ${oneLine(why, 500)}`)
        const count = `${pruned.length} session${pruned.length === 1 ? '' : 's'}`
        if (pruned.length === 0) cli.note('No stopped or archived session of that age can be deleted.')
        else cli.note(dryRun ? `${count} would be deleted.` : `${count} deleted; \`bide compact\` frees the space.`)
      }),
    )
}

export const compact: Define = (command, cli) => {
  command.action(() =>
    withDaemon(requireStore(cli), 'read', async (bide) => {
      const sizes = await bide.compact()
      cli.print(sizes, `The store took ${formatBytes(sizes.bytesBefore)}, and now takes ${formatBytes(sizes.bytes)}.`)
    }),
  )
}

export const backup: Define = (command, cli) => {
  command.argument('<file>', 'a new file').action((file: string) =>
    withDaemon(requireStore(cli), 'read', async (bide) => {
      const made = await bide.backup({ file: resolve(file) })
      cli.print(made, `Backed up to ${oneLine(made.file, 4096)}.`)
      cli.note("It holds the sessions' API keys. To restore it, copy it to store/data.mdb in an empty data folder.")
    }),
  )
}

/** A mistyped folder must not pass for a backup of the real one. */
function requireStore(cli: Cli): Cli {
  if (existsSync(join(cli.dataDir, 'store'))) return cli
  throw new BideError('not_found', `${cli.dataDir} holds no store yet; name the data folder with --data.`)
}
