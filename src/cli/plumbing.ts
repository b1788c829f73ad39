/** Commands that only Bide itself starts. They are in no help, and get their arguments without commander being loaded. */
export const plumbing: Record<string, (args: string[]) => Promise<void>> = {
  hook,
  'daemon-process': async (args) => (await import('../daemon/start-daemon.js')).daemonProcess(args),
}

/** What an installed hook runs: `hook ENGINE --data DIR`. It never fails, since the agent would show or obey that. */
async function hook([engine = '', ...flags]: string[]): Promise<void> {
  const dataDir = flags.includes('--data') ? flags[flags.indexOf('--data') + 1] : undefined
  if (!dataDir) return
  try {
    const [{ text }, { sendHook }] = await Promise.all([
      import('node:stream/consumers'),
      import('../features/attach/send-hook.js'),
    ])
    process.stdout.write(await sendHook(dataDir, engine, await text(process.stdin)))
  } catch (error) {
    if (process.env['BIDE_DEBUG']) console.error(error)
  }
}
