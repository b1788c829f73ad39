import type { Define } from '../registry.js'
import { SESSION_ARGUMENT, sessionAction } from '../session-action.js'

export const keepWaiting: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .action((session: string) => sessionAction(cli, { wake: session }, (bide) => bide.keepWaiting({ session })))
}
