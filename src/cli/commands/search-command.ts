import type { SearchHit } from '../../actors/contract/views.js'
import { searchAll } from '../../ui-bridge/client/search-all.js'
import { parseWholeNumber } from '../arguments.js'
import { type Cli, usageError } from '../cli.js'
import type { Define } from '../registry.js'
import { folderOf, sessionRow, standingLabel } from '../text/session-text.js'
import { formatAge, oneLine } from '../text/terminal-text.js'
import { withDaemon } from '../with-daemon.js'

export const search: Define = (command, cli) => {
  command
    .argument('<words...>', 'each must be in the name, the folder or the transcript, in any case')
    .option('-n, --limit <count>', 'only the newest', parseWholeNumber('--limit', 1), 50)
    .action(async (given: string[], { limit }: { limit: number }) => {
      const words = given.join(' ').replace(/\s+/g, ' ').trim()
      if (words === '') throw usageError('There is nothing to search for; give a word.')
      const { items, next } = await withDaemon(cli, 'read', (bide) =>
        searchAll(bide, { words, limit }, (hit) => printHit(cli, hit)),
      )
      if (next !== null) cli.note(`These are the newest ${limit}; add a word, or raise --limit.`)
      else if (items.length === 0 && !cli.json) cli.note('No session has all of those words.')
    })
}

function printHit(cli: Cli, { session, seq, excerpt }: SearchHit): void {
  const { paint } = cli
  const age = `${formatAge(session.updatedAt)} ago`
  const name = paint('bold', oneLine(session.name, 40))
  const title = [session.id, name, paint('dim', folderOf(session)), standingLabel(session, paint), paint('dim', age)]
  cli.print({ ...sessionRow(session), seq, excerpt }, `${title.join('  ')}\n  ${oneLine(excerpt)}`)
}
