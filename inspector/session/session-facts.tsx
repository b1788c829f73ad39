import type { CommandView, SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { bide, isDevice } from '../state/daemon-link.js'
import { tick } from '../state/daemon-status.js'
import { sessions } from '../state/live-sessions.js'
import { hrefOf } from '../state/route.js'
import { note } from '../state/toast.js'
import { useLoaded } from '../state/use-loaded.js'
import { Action } from '../widgets/action-button.js'
import { ChoiceButtons, choiceOf } from '../widgets/choice-buttons.js'
import { Fact, Verbatim } from '../widgets/elements.js'
import { dollars, exactSpan, firstWords } from '../widgets/phrases.js'
import { Time } from '../widgets/time.js'
import { ScheduleDialog } from './schedule-dialog.js'
import { SteeringDialog } from './steering.js'

/** Each look reads the machine's process table, so it is rare, and never made from a hidden tab. */
const EVERY_TICKS = 5

function Commands({ session }: { session: SessionView }): VNode {
  const round = Math.floor(tick.value / EVERY_TICKS)
  const isLive = !document.hidden && session.status !== 'stopped' && session.status !== 'archived'
  const load = (): Promise<CommandView[]> => bide().commands({ session: session.id })
  const { value, error, reload } = useLoaded(load, [isLive && round, session.status, session.cards.length])
  const stop = async (id: string): Promise<void> => {
    note((await bide().stopCommand({ id })).text)
    reload()
  }
  return (
    <section>
      <h2>Commands</h2>
      {!value?.length && <p class="faint">{error ?? (value ? 'None is running.' : 'Looking…')}</p>}
      {value?.map(({ id, command, leftover, startedAt, cpuShare, memoryMb }) => (
        <div key={id} class="command">
          <Verbatim text={command} />
          <span class="faint grow">
            {leftover && 'leftover · '}
            <Time at={startedAt} as="ago" />
            {cpuShare !== null && ` · ${Math.round(cpuShare * 100)}% of a core`}
            {memoryMb !== null && ` · ${Math.round(memoryMb)} MB`}
          </span>
          <Action tone="danger" label={`Stop ${command.slice(0, 60)}`} run={() => stop(id)}>
            Stop
          </Action>
        </div>
      ))}
    </section>
  )
}

/** Why the session is where it is, what comes next, and what it runs. */
export function SessionFacts({ session }: { session: SessionView }): VNode {
  const { decision, waiting, next, jobs, schedule, reportsTo, costUsd, automaticCostUsd } = session
  const maySchedule = choiceOf(session, 'schedule') !== undefined
  const limits = limitsOf(session)
  const [dialog, setDialog] = useState<'schedule' | 'steering' | null>(null)
  const close = (): void => setDialog(null)
  return (
    <>
      <aside class="session-facts" aria-label="Details" tabIndex={0}>
        <section>
          <h2>Now</h2>
          <p>{session.description}</p>
        </section>
        {decision && (
          <section>
            <h2>Last decision</h2>
            <p>{decision.summary}</p>
            <p class="faint">
              <code class="rule">{decision.rule}</code> <Time at={decision.at} as="ago" />
            </p>
            {waiting && (
              <p class="faint">
                This wait began <Time at={waiting.since} as="ago" />.
                {waiting.nudges > 0 && ` Check-ins: ${waiting.nudges} of 3.`}
                {waiting.inboxCheckIns > 0 && ` From the inbox: ${waiting.inboxCheckIns} of 3.`}
              </p>
            )}
          </section>
        )}
        {next.length > 0 && (
          <section>
            <h2>Next</h2>
            {next.map(({ kind, dueAt, text }) => (
              <p key={kind} class="upcoming">
                <Time at={dueAt} as="left" /> <span>{text}</span>
              </p>
            ))}
          </section>
        )}
        {jobs.length > 0 && (
          <section>
            <h2>Background jobs</h2>
            {jobs.map(({ id, description, service, startedAt }) => (
              <p key={id}>
                {description}{' '}
                <span class="faint">
                  {service && 'a service, '}started <Time at={startedAt} as="ago" />
                </span>
              </p>
            ))}
          </section>
        )}
        <Commands session={session} />
        {(schedule || maySchedule) && (
          <section>
            <h2>Schedule</h2>
            {schedule && (
              <dl class="facts">
                <Fact name="Every" value={schedule.everyMs !== null && exactSpan(schedule.everyMs)} />
                <Fact name="Cron" value={schedule.cron && `${schedule.cron} (${schedule.timeZone})`} />
                <Fact name="Prompt" value={firstWords(schedule.prompt)} />
              </dl>
            )}
            {maySchedule && (
              <p>
                <button onClick={() => setDialog('schedule')}>
                  {schedule ? 'Change the schedule…' : 'Wake on a schedule…'}
                </button>
              </p>
            )}
          </section>
        )}
        <section>
          <h2>Session</h2>
          <dl class="facts">
            <Fact name="Folder" value={session.cwd} />
            <Fact name="Engine" value={session.engine} />
            <Fact name="Host" value={session.host} />
            <Fact name="Permissions" value={session.permissions} />
            <Fact name="Cost" value={costUsd !== null && dollars(costUsd)} />
            <Fact name="Automatic" value={!!automaticCostUsd && dollars(automaticCostUsd)} />
            <Fact name="Tokens" value={session.tokens > 0 && session.tokens.toLocaleString('en')} />
            <Fact name="Reports to" value={reportsTo && (sessions.value.get(reportsTo)?.name ?? reportsTo)} />
            <Fact name="Id" value={session.id} />
          </dl>
          <div class="actions">
            <ChoiceButtons session={session} place="details" />
            {!isDevice.value && session.control !== 'attached' && (
              <button onClick={() => setDialog('steering')}>Change model or permissions…</button>
            )}
          </div>
          <p class="links">
            {!isDevice.value && <a href={hrefOf('settings', session.id)}>Its settings</a>}
            <a href={hrefOf('audit', session.id)}>Its audit</a>
          </p>
        </section>
        {limits.length > 0 && (
          <section>
            <h2>Limits</h2>
            {limits.map((limit) => (
              <p key={limit} class="faint">
                {limit}
              </p>
            ))}
          </section>
        )}
      </aside>
      {dialog === 'schedule' && <ScheduleDialog session={session} onClose={close} />}
      {dialog === 'steering' && <SteeringDialog session={session} onClose={close} />}
    </>
  )
}

function limitsOf({ capabilities, control }: SessionView): string[] {
  return [
    control === 'attached' && 'Attached: Bide watches it through hooks, and cannot send to it or answer for you.',
    control === 'bide' && !capabilities.inputDuringTurn && 'A message sent during a turn waits for the next turn.',
    !capabilities.cost && 'The engine reports no cost, so the spend cap does not apply.',
    control === 'bide' &&
      !capabilities.resume &&
      'The engine cannot resume, so its conversation ends with its process.',
  ].filter((limit) => limit !== false)
}
