import { Argument } from 'commander'
import type { Define } from '../registry.js'
import { describeChannel, showQrCode } from '../text/phone-text.js'
import { formatTable, formatTime, oneLine } from '../text/terminal-text.js'
import { withDaemon } from '../with-daemon.js'

export const pair: Define = (command, cli) => {
  command
    .option(
      '--url <base>',
      "where the phone reaches the console; it is added to allowedOrigins (default: the daemon's)",
    )
    .option('--name <name>', 'what the device is called in `bide devices`')
    .action(async (flags: { url?: string; name?: string }) => {
      const { url, expiresAt } = await withDaemon(cli, 'wake', (bide) => bide.pair(flags))
      showQrCode(cli, url)
      cli.print({ url }, url)
      if (cli.json) return
      cli.note(`Open it on the phone. It works once, until ${formatTime(expiresAt)}.`)
      const { hostname, protocol } = new URL(url)
      if (/^(?:127\.|\[::1\]$|localhost$)/.test(hostname)) {
        cli.note(
          'Only this machine reaches that address; give a phone your proxy or tunnel with --url (docs/phone.md).',
        )
      } else if (protocol === 'http:') cli.note('It has no TLS, so use it only on a network that you trust.')
    })
}

export const devices: Define = (command, cli) => {
  command
    .command('list', { isDefault: true })
    .description('list the paired browsers (the default)')
    .action(async () => {
      const phone = await withDaemon(cli, 'read', (bide) => bide.phone())
      if (cli.json) return phone.devices.forEach((device) => cli.print(device, ''))
      const rows = phone.devices.map(({ id, name, pairedAt, seenAt }) => {
        return [id, oneLine(name), `paired ${formatTime(pairedAt)}`, `last connected ${formatTime(seenAt)}`]
      })
      if (rows.length > 0) cli.print(null, formatTable(rows))
      else cli.note('No browser is paired; `bide pair` pairs one.')
      for (const each of phone.channels) {
        cli.note(
          `Also ${each.service} (${describeChannel(each)}); \`bide channel remove ${each.service}\` cuts it off.`,
        )
      }
    })
  command
    .command('revoke')
    .description('cut a device off at once')
    .argument('<device>', 'its id or its name')
    .action(async (device: string) => {
      await withDaemon(cli, 'read', (bide) => bide.revokeDevice({ device }))
      cli.print({ device, revoked: true }, `${oneLine(device)} is revoked.`)
    })
  command
    .command('refused')
    .description('list what devices, channels and strangers were refused, newest first')
    .action(async () => {
      const { refused } = await withDaemon(cli, 'read', (bide) => bide.phone())
      for (const each of refused) {
        const times = each.times > 1 ? ` (${each.times} times)` : ''
        cli.print(each, oneLine(`${formatTime(each.at)} ${each.from}: ${each.why}${times}`, 700))
      }
      if (refused.length === 0 && !cli.json) cli.note('Nothing has been refused.')
    })
}

export const away: Define = (command, cli) => {
  command
    .addArgument(new Argument('[state]', 'without it, say which it is').choices(['on', 'off']))
    .action(async (state: 'on' | 'off' | undefined) => {
      const { phone, values } = await withDaemon(cli, state === 'on' ? 'wake' : 'read', async (bide) => ({
        phone: await (state ? bide.away({ on: state === 'on' }) : bide.phone()),
        values: (await bide.settings()).values,
      }))
      const text = phone.away ? 'Away is on: everything goes to your phone at once.' : 'Away is off.'
      cli.print({ away: phone.away }, text)
      const isReached =
        phone.channels.some((each) => each.state !== 'unpaired') || values.notifyUrl || values.notifyCommand
      if (phone.away && !isReached) cli.note('Nothing reaches a phone from here yet; `bide channel add` sets that up.')
    })
}
