import type { Params, SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { bide } from '../state/daemon-link.js'
import { messageOf } from '../state/toast.js'
import { Dialog, WithCode } from '../widgets/elements.js'

const MINUTE_MS = 60_000
const USUAL_MINUTES = 30

/** Sets or removes a session's wake schedule. The daemon alone judges a cron line. */
export function ScheduleDialog({ session, onClose }: { session: SessionView; onClose: () => void }): VNode {
  const { schedule } = session
  const [isCron, setCron] = useState(!!schedule?.cron)
  const [error, setError] = useState('')
  const timeZone = schedule?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone
  const save = (plan: Omit<Params<'schedule'>, 'session'>): void =>
    void bide()
      .schedule({ session: session.id, ...plan })
      .then(onClose, (failure: unknown) => setError(messageOf(failure)))
  const submit = (form: HTMLFormElement): void => {
    const field = (name: string): string => String(new FormData(form).get(name)).trim()
    const when = isCron ? { cron: field('cron'), timeZone } : { everyMs: Number(field('minutes')) * MINUTE_MS }
    save({ ...when, prompt: field('prompt') || undefined })
  }
  return (
    <Dialog title={`Wake ${session.name} on a schedule`} onClose={onClose}>
      <form class="form" onSubmit={(event) => (event.preventDefault(), submit(event.currentTarget))}>
        <label>
          Repeat
          <select autofocus value={isCron ? 'cron' : 'every'} onChange={() => setCron(!isCron)}>
            <option value="every">At an interval</option>
            <option value="cron">By a cron line</option>
          </select>
        </label>
        {isCron ? (
          <label key="cron">
            Cron line, in {timeZone}
            <input type="text" name="cron" required placeholder="0 9 * * 1-5" defaultValue={schedule?.cron ?? ''} />
          </label>
        ) : (
          <label key="every">
            Minutes between wakes
            <input
              type="number"
              name="minutes"
              required
              min={0}
              step="any"
              defaultValue={schedule?.everyMs ? schedule.everyMs / MINUTE_MS : USUAL_MINUTES}
            />
          </label>
        )}
        <label class="wide">
          What it is told at each wake
          <textarea name="prompt" rows={3} placeholder="Optional" defaultValue={schedule?.prompt} />
        </label>
        <p class="problem wide" role="alert">
          <WithCode text={error} />
        </p>
        <div class="actions wide">
          <button class="primary">Save</button>
          {schedule && (
            <button type="button" class="danger" onClick={() => save({})}>
              Remove the schedule
            </button>
          )}
        </div>
      </form>
    </Dialog>
  )
}
