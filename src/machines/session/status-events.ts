const IN_TERMINAL = { guard: 'isInATerminal', actions: 'refuseInTerminal' } as const

/** What a session does with an event in any status, unless that status has its own answer. */
export const statusEvents = {
  // A turn begins and ends.
  'turn.started': { guard: 'noTurnIsOpen', target: '#running', actions: 'openEngineTurn' },
  'user.typed': { target: '#running', actions: 'noteTyped' },
  'message.read': [
    { guard: 'opensATurn', target: '#running', actions: ['openEngineTurn', 'noteRead'] },
    { actions: 'noteRead' },
  ],
  text: [{ guard: 'opensATurn', target: '#running', actions: ['openEngineTurn', 'noteText'] }, { actions: 'noteText' }],
  'turn.ended': { guard: 'endsATurn', target: '#deciding', actions: 'judgeTurn' },
  'due.droppedSignal': { target: '#deciding', actions: 'judgeDroppedTurn' },
  'due.cancel': { target: '#deciding', actions: 'forceInterrupt' },
  failed: { target: '#deciding', actions: 'judgeFailure' },
  'process.exited': [
    { guard: 'isIdleEngine', actions: 'forgetIdleEngine' },
    { target: '#deciding', actions: 'judgeExit' },
  ],
  'session.broke': { target: '#surfaced', actions: 'breakDown' },

  // What else the engine reports.
  'process.started': { actions: 'noteProcess' },
  ready: { actions: 'noteReady' },
  activity: { actions: 'noteActivity' },
  'tool.started': { actions: 'noteToolStart' },
  'tool.ended': { actions: 'noteToolEnd' },
  'job.started': { actions: 'noteJobStart' },
  'job.ended': { actions: 'noteJobEnd' },
  'wake.scheduled': { actions: 'noteOwnWake' },
  'request.opened': { actions: 'openRequest' },
  'request.closed': { actions: 'closeRequest' },
  usage: { actions: 'noteUsage' },
  notice: { actions: 'noteNotice' },
  unknown: { actions: 'noteUnknown' },

  // The user.
  'user.send': [IN_TERMINAL, { actions: 'takeUserMessage' }],
  'user.answer': [IN_TERMINAL, { actions: 'answerRequest' }],
  'user.schedule': [IN_TERMINAL, { actions: 'setSchedule' }],
  'user.interrupt': [IN_TERMINAL, { guard: 'turnIsOpen', actions: 'interrupt' }, { actions: 'refuseInterrupt' }],
  'user.unsend': { actions: 'takeBack' },
  'user.keepWaiting': { actions: 'refuseKeepWaiting' },
  'user.checkIn': { actions: 'refuseCheckIn' },
  'user.dismiss': [{ guard: 'itemMayBeDismissed', actions: 'dismiss' }, { actions: 'refuseDismiss' }],
  'user.dismissCard': { actions: 'dismissCard' },
  'user.snooze': [{ guard: 'hasAnythingInInbox', actions: 'snooze' }, { actions: 'refuseSnooze' }],
  'user.stop': { target: '#stopping', actions: 'beginStop' },
  'user.configure': { actions: 'configure' },
  'user.takeover': { target: '#resting', actions: 'takeOver' },
  'user.handBack': { guard: 'isTakenOver', actions: 'takeBackControl' },

  // Other sessions, and the supervisor.
  'agent.message': [{ guard: 'isAttached', actions: 'refuseInTerminal' }, { actions: 'takeAgentMessage' }],
  'agent.tell': [{ guard: 'isAttached' }, { actions: 'takeNotice' }],
  'report.bounced': { actions: 'raiseBouncedReport' },
  'card.raised': { actions: 'raiseCard' },
  'card.cleared': { actions: 'clearCard' },
  'machine.slept': { actions: 'discountSleep' },

  // Deadlines.
  'due.schedule': { actions: 'postWake' },
  'due.longWait': { actions: ['raiseLongWaitCard', 'passLongWait'] },
  'due.waitLimit': { actions: 'passWaitLimit' },
  'due.jobEnded': { actions: 'tellJobEnded' },
  'due.snooze': { actions: 'endSnooze' },
  'due.park': { actions: 'park' },
} as const
