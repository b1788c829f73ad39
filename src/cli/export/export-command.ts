import { foldTranscript } from '../../detect/fold-transcript.js'
import type { Row } from '../../actors/contract/views.js'
import type { Define } from '../registry.js'
import { SESSION_ARGUMENT } from '../session-action.js'
import { readRows } from '../session-feed.js'
import { jsonLine } from '../text/terminal-text.js'
import { withDaemon } from '../with-daemon.js'
import { sessionDocument } from './session-document.js'
import { toHtml } from './to-html.js'
import { toMarkdown } from './to-markdown.js'

export const exportSession: Define = (command, cli) => {
  const formats = command.createOption('--format <format>', 'JSON lines, or a document to read and print')
  command
    .argument(...SESSION_ARGUMENT)
    .addOption(formats.choices(['json', 'markdown', 'html']).default('json'))
    .option('--all', "open a document's folds and tool calls, so that they are printed too")
    .action((name: string, { format, all = false }: { format: 'json' | 'markdown' | 'html'; all?: boolean }) => {
      return withDaemon(cli, 'read', async (bide) => {
        const session = await bide.get({ session: name })
        if (format === 'json') {
          const print = (value: object): void => cli.print(value, () => jsonLine(value))
          print({ kind: 'session', version: 1, exportedAt: new Date().toISOString(), session })
          for await (const row of readRows(bide, session.id)) print(row)
          return
        }
        const rows: Row[] = []
        for await (const row of readRows(bide, session.id)) rows.push(row)
        const { values } = await bide.settings({ session: session.id })
        const pieces = sessionDocument(session, foldTranscript(rows, values), all)
        const text = format === 'html' ? toHtml(session.name, pieces) : toMarkdown(pieces)
        cli.print({ format, text }, text)
      })
    })
}
