/** The statuses in which a session's agent or deadline needs a supervisor. */
export const AT_WORK = ['running', 'held', 'probing', 'nudged', 'queued', 'checking'] as const
