import type { Define } from '../registry.js'
import { SESSION_ARGUMENT, sessionAction } from '../session-action.js'

export const approve: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .option('--request <id>', "a request's id, or an approval card's (default: the oldest)")
    .action((session: string, { request }: { request?: string }) =>
      sessionAction(cli, { wake: session }, (bide) => bide.approve({ session, request })),
    )
}
