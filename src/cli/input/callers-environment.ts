import { readToken } from '../../daemon/daemon-files.js'

/** This command's environment, as an agent gets it. */
export function callersEnvironment(dataDir: string): Record<string, string> {
  // A script that also talks to the bridge may hold its token in a variable of any name.
  const token = readToken(dataDir)
  // Under Electron this variable is how Bide itself was started, and would break any Electron app that the agent opens.
  const isOurs = (name: string, value: string): boolean =>
    (name === 'ELECTRON_RUN_AS_NODE' && 'electron' in process.versions) || (token !== '' && value.includes(token))
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value === undefined || isOurs(name, value) ? [] : [[name, value]],
    ),
  )
}
