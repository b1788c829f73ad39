import type { Json, SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { RuleList } from '../rules/rule-list.js'
import { bide } from '../state/daemon-link.js'
import { settings } from '../state/daemon-status.js'
import { sessions } from '../state/live-sessions.js'
import { hrefOf } from '../state/route.js'
import { note } from '../state/toast.js'
import { useLoaded } from '../state/use-loaded.js'
import { Action } from '../widgets/action-button.js'
import { counted } from '../widgets/phrases.js'
import { timeOfDay } from '../widgets/time.js'
import { fieldsOf } from './fields-of.js'
import { inWords, SettingRow } from './setting-row.js'

/** A setting goes in the first group that matches its name, so a new one always has a place. */
const GROUPS: [title: string, names: RegExp, isPerSession: boolean][] = [
  ['Waiting', /^(wait|keepWait|autoNudge|inboxAuto|longWait|maxWait|hibernation)/, true],
  ['Engines and cost', /^(resume|maxUnattended|park|defaultEngine)/, true],
  ['Transcripts and cards', /^(glance|hide|fold|muted)/, true],
  ['Commands', /^(runaway|fullCheck)/, true],
  ['Notifications', /^(desktop|notify|transcribe)/, true],
  ['Second opinion', /^secondOpinion/, true],
  ['Advanced', /^/, false],
]

const NOTIFIERS = ['notifyUrl', 'notifyCommand'] as const

/** A deadline is set once, so a new value of its setting counts only from the next one. */
const DEADLINES: Partial<Record<string, [kind: SessionView['next'][number]['kind'], noun: string]>> = {
  waitingPeriodMinutes: ['hold', 'hold'],
  keepWaitingMinutes: ['hold', 'hold'],
  inboxAutoCheckInMultiple: ['inboxCheckIn', 'time-out'],
  maxWaitHours: ['waitLimit', 'wait'],
  parkIdleEngineMinutes: ['park', 'idle spell'],
}

function delayOf(name: string, affected: SessionView[]): string | undefined {
  const [kind, noun] = DEADLINES[name] ?? []
  const set = affected.flatMap((session) =>
    session.next.filter((it) => it.kind === kind).map((it) => ({ ...it, session })),
  )
  if (!set[0] || !noun) return undefined
  const last = timeOfDay(Math.max(...set.map(({ dueAt }) => dueAt)))
  const kept =
    set.length === 1
      ? `The ${noun} of ${set[0].session.name} keeps its deadline, ${last}.`
      : `${counted(set.length, noun)} under way keep their deadlines, the last at ${last}.`
  return `It applies from the next ${noun}. ${kept}`
}

function overrideInWords(override: Json | undefined, inForce: Json | undefined): string {
  const started = `Bide was started with ${inWords(override)}, from a flag or a variable.`
  return String(override) === String(inForce)
    ? `${started} A change here lasts only until Bide restarts.`
    : `${started} ${inWords(inForce)} is in force until Bide restarts, and then ${inWords(override)} wins again.`
}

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
  const forAll: Record<string, Json> = settings.value ?? {}
  const overrides: Record<string, Json | undefined> = value?.overrides ?? {}
  const affected = session ? [session] : [...sessions.value.values()]
  const outranking = (name: string): string[] => {
    const owners = session ? [] : affected.filter((it) => name in it.settings && it.status !== 'archived')
    return [
      !(name in own) && name in overrides && overrideInWords(overrides[name], forAll[name]),
      owners.length > 0 &&
        `${owners.length === 1 ? `${owners[0]?.name} has its own value` : `${counted(owners.length, 'session')} have their own values`}, which a change here leaves alone.`,
    ].filter((text) => text !== false)
  }
  const test = async (notifier: 'notifyUrl' | 'notifyCommand'): Promise<void> => {
    await bide().testNotifier({ ...on, notifier })
    note('The test was delivered.')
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
      <RuleList session={on.session} />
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
                  inherited={sessionId ? (forAll[field.name] ?? null) : undefined}
                  outranked={outranking(field.name)}
                  delay={delayOf(
                    field.name,
                    affected.filter((it) => session || !(field.name in it.settings)),
                  )}
                  save={(next) => save(field.name, next)}
                >
                  {NOTIFIERS.filter((name) => name === field.name && values[name]).map((name) => (
                    <Action key={name} label={`Send a test to ${name}`} run={() => test(name)}>
                      Send a test
                    </Action>
                  ))}
                </SettingRow>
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
