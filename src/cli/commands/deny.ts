import type { Define } from '../registry.js'
import { SESSION_ARGUMENT, sessionAction } from '../session-action.js'

export const deny: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .argument('[reason]', 'what the agent is told')
    .option('--request <id>', "a request's id, or an approval card's (default: the oldest)")
    .action((session: string, text: string | undefined, { request }: { request?: string }) =>
      sessionAction(cli, { wake: session }, (bide) => bide.deny({ session, request, text })),
    )
}
