import type { Define } from '../registry.js'
import { describeRule } from '../text/rule-text.js'
import { formatTime } from '../text/terminal-text.js'
import { withDaemon } from '../with-daemon.js'

export const rules: Define = (command, cli) => {
  command
    .command('list', { isDefault: true })
    .description('list the rules, oldest first (the default)')
    .option('--session <session>', 'only those that apply to this session, also on another host')
    .action(async ({ session }: { session?: string }) => {
      const listed = await withDaemon(cli, 'read', (bide) => bide.rules({ session }))
      for (const rule of listed) cli.print(rule, `${rule.id}  ${formatTime(rule.createdAt)}  ${describeRule(rule)}`)
      if (listed.length === 0 && !cli.json) cli.note('There is no rule; `bide approve ID --always` makes one.')
    })
  command
    .command('revoke')
    .description('remove a rule, so that Bide asks again')
    .argument('<rule>', 'its id')
    .option('--session <session>', "in a fleet, a session of the rule's host")
    .action(async (id: string, { session }: { session?: string }) => {
      const rule = await withDaemon(cli, 'read', (bide) => bide.revokeRule({ rule: id, session }))
      cli.print(rule, `No longer allowed ${describeRule(rule)}`)
    })
}
