import { renderUnicodeCompact } from 'uqr'
import type { ChannelView } from '../../actors/contract/phone.js'
import type { Cli } from '../cli.js'
import { oneLine } from './terminal-text.js'

/** On stderr, so that stdout has the link alone. */
export function showQrCode(cli: Cli, link: string): void {
  if (cli.json) return
  const lines = renderUnicodeCompact(link, { border: 2 }).split('\n')
  // The blocks are its light modules, so they must be light on any theme.
  cli.note(lines.map((line) => (process.stderr.isTTY ? `\x1b[97;40m${line}\x1b[0m` : line)).join('\n'))
}

export function describeChannel({ service, server, state, user, queued, problem }: ChannelView): string {
  const states = {
    unpaired: `nobody has sent its code; \`bide channel add ${service}\` makes a new one`,
    untested: `no button has come back yet; \`bide channel test ${service}\` sends one`,
    ready: 'ready',
  }
  const facts = [`on ${server}`, user && `for ${user}`, queued > 0 && `${queued} queued`, problem ?? states[state]]
  return oneLine(facts.filter(Boolean).join(', '), 500)
}
