import { nanoid } from 'nanoid'
import type { Core, Extension } from '../../actors/extension.js'
import { USUAL_EVERY_SECONDS } from '../../detect/wait-condition.js'
import { ConditionWatches, type Look } from './condition-watches.js'
import { eventActions } from './event-actions.js'
import { findSubject } from './find-subject.js'
import { noticeLoops } from './notice-loops.js'

/** Watches what sessions wait for, takes events from outside, and notices an agent that polls or loops instead. */
export function conditions(core: Core, look?: Look): Extension {
  const watches = new ConditionWatches(core, look)
  const noteCalls = noticeLoops(core)
  let stopListening = (): void => {}

  return {
    actions: {
      ...eventActions(core),
      async wake({ session, until: given, prompt = null, timeoutMs }) {
        const id = core.resolve(session)
        if (!given) return (await core.dispatch(id, { type: 'user.unwatch' })).view
        const until = 'command' in given ? { ...given, everySeconds: given.everySeconds ?? USUAL_EVERY_SECONDS } : given
        // The user is here to be told of a mistake.
        await findSubject(core, id, until)
        const { maxWaitHours, timeScale } = core.settings(id)
        const dueAt = core.clock.now() + (timeoutMs ?? Math.round((maxWaitHours * 3_600_000) / timeScale))
        const watch = { id: `watch-${nanoid(8)}`, until, prompt, dueAt }
        return (await core.dispatch(id, { type: 'user.watch', watch })).view
      },
      watches({ session }) {
        const context = core.context(core.resolve(session))
        return context ? watches.view(context) : []
      },
    },
    erasing: (id) => watches.waiters.forget(id),
    start() {
      stopListening = core.onCommit((committed) => {
        watches.follow(committed.context)
        noteCalls(committed)
      })
      for (const id of core.tagged('live')) {
        const context = core.context(id)
        if (context) watches.follow(context)
      }
    },
    close() {
      stopListening()
      watches.close()
    },
  }
}
