const card = (summary: string, action: string): string =>
  `[[BIDE_CARD]]\nSummary: ${summary}\nAction: ${action}\n[[/BIDE_CARD]]`

const KEEP_ALIVE = "Waiting on a background process to finish — I'll continue once it completes."

/** One reply for each way in which a turn can end. */
export const REPLIES = {
  finished: 'The migration is written, and all its tests pass.',
  question: 'Two schemas would work. Which one do you want?',
  keepAlive: KEEP_ALIVE,
  longKeepAlive: `${KEEP_ALIVE} ETA 180 minutes.`,
  waiting: 'Standing by for the build to finish.',
  maybeWaiting: 'The job is still going.',
  nothing: '[[BIDE_FINAL]]',
  hibernate: 'Nothing new.\n[[BIDE_HIBERNATE]]',
  archive: 'All done here.\n[[BIDE_ARCHIVE]]',
  ignore: 'ignore',
  update: 'card: The nightly build is green again.',
  waitCard: card('The build runs', 'Wait'),
  actionCard: card('The patch is ready', 'Review the patch'),
}
