import { z } from 'zod'
import type { Json } from '../contract/engine.js'
import { parseChange, type Settings, settingsSchema } from '../contract/settings.js'
import type { Handlers } from '../extension.js'
import type { Host } from '../host/host.js'

function without<Values extends object>(values: Values, names: string[]): Partial<Values> {
  return Object.fromEntries(Object.entries(values).filter(([name]) => !names.includes(name))) as Partial<Values>
}

export function settingsActions(host: Host): Pick<Handlers, 'settings' | 'configure'> {
  const { directory, ports, feed, sessions } = host
  const valuesOf = (session: string | undefined): Settings =>
    sessions.settingsOf(session === undefined ? undefined : directory.context(directory.resolve(session)))
  return {
    settings: ({ session }) => ({
      values: valuesOf(session),
      schema: z.toJSONSchema(settingsSchema) as Json,
      ...(ports.overrides && { overrides: ports.overrides }),
    }),
    async configure({ session, set: given = {}, unset = [] }) {
      const set = parseChange(given, unset, ports.engines)
      if (session !== undefined) {
        await sessions.dispatch(directory.resolve(session), ({ context }) => {
          return {
            type: 'user.configure',
            overrides: { ...without(context.overrides, unset), ...set } as Record<string, Json>,
          }
        })
        return { values: valuesOf(session) }
      }
      await ports.saveSettings?.({ set, unset })
      host.settings = settingsSchema.parse({ ...without(host.settings, unset), ...set })
      feed.publish({ type: 'settings', settings: host.settings })
      return { values: host.settings }
    },
  }
}
