import { commandsPage } from './commands-page.mjs'
import { commandsReport } from './commands-report.mjs'
import { settingsPage } from './settings-page.mjs'
import { typesReport } from './types-report.mjs'

/** What each of these files must hold. They are made from dist/. */
export const GENERATED_FILES = {
  'api/commands.txt': commandsReport,
  'api/types.md': typesReport,
  'docs/commands.md': commandsPage,
  'docs/settings.md': settingsPage,
}
