import type { Json } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { bide } from '../state/daemon-link.js'
import { settings } from '../state/daemon-status.js'
import { sessions } from '../state/live-sessions.js'
import { hrefOf } from '../state/route.js'
import { useLoaded } from '../state/use-loaded.js'
import { fieldsOf } from './fields-of.js'
import { SettingRow } from './setting-row.js'

/** A setting goes in the first group that matches its name, so a new one always has a place. */
const GROUPS: [title: string, names: RegExp, isPerSession: boolean][] = [
  ['Waiting', /^(wait|keepWait|autoNudge|inboxAuto|longWait|maxWait|hibernation)/, true],
  ['Engines and cost', /^(resume|maxUnattended|park|defaultEngine)/, true],
  ['Transcripts and cards', /^(glance|hide|fold|muted)/, true],
  ['Commands', /^(runaway|fullCheck)/, true],
  ['Notifications', /^(desktop|notify)/, false],
  ['Second opinion', /^secondOpinion/, true],
  ['Advanced', /^/, false],
]

export function SettingsPage({ sessionId }: { sessionId: string | null }): VNode {
  const on = { session: sessionId ?? undefined }
  const session = sessionId ? sessions.value.get(sessionId) : undefined
  const own = session?.settings ?? {}
  const { value, error, reload } = useLoaded(() => bide().settings(on), [settings.value, JSON.stringify(own)])
  const values: Record<string, Json> = value?.values ?? {}
  const fields = fieldsOf(value?.schema ?? null)
  const save = async (name: string, next: Json | undefined): Promise<void> => {
    await bide().configure({ ...on, ...(next === undefined ? { unset: [name] } : { set: { [name]: next } }) })
    reload()
  }
  return (
    <div class="page">
      <header class="page-head">
        <div class="grow">
          <h1>Settings{sessionId && ` of ${session?.name ?? sessionId}`}</h1>
          <p class="faint">
            A change is saved at once, and applies to{' '}
            {sessionId ? 'this session alone. ' : 'every session that has no value of its own.'}
            {sessionId && <a href={hrefOf('settings')}>Settings for all sessions</a>}
          </p>
        </div>
      </header>
      {error && <p class="problem">{error}</p>}
      {!sessionId && <BrowserNotifications />}
      {value &&
        GROUPS.filter(([, , isPerSession]) => isPerSession || !sessionId).map((group) => (
          <section key={group[0]} class="setting-group">
            <h2>{group[0]}</h2>
            {fields
              .filter(({ name }) => GROUPS.find(([, names]) => names.test(name)) === group)
              .map((field) => (
                <SettingRow
                  key={field.name}
                  field={field}
                  value={values[field.name] ?? null}
                  isChanged={sessionId ? field.name in own : String(values[field.name]) !== String(field.usual)}
                  save={(next) => save(field.name, next)}
                />
              ))}
          </section>
        ))}
    </div>
  )
}

function BrowserNotifications(): VNode {
  const [permission, setPermission] = useState('Notification' in window ? Notification.permission : 'denied')
  return (
    <section class="setting-group">
      <h2>This browser</h2>
      <div class="setting">
        <div class="grow">
          <p>Show a notification when a session needs you and you are not looking.</p>
          <p class="faint">The tab's title shows it in any case.</p>
        </div>
        {permission === 'default' ? (
          <button onClick={() => void Notification.requestPermission().then(setPermission)}>Allow notifications</button>
        ) : (
          <span class="chip">{permission === 'granted' ? 'allowed' : 'blocked by the browser'}</span>
        )}
      </div>
    </section>
  )
}
