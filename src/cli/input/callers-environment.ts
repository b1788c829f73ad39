/** This command's environment, as an agent gets it. */
export function callersEnvironment(): Record<string, string> {
  // Under Electron this variable is how Bide itself was started, and would break any Electron app that the agent opens.
  const isOurs = (name: string): boolean => name === 'ELECTRON_RUN_AS_NODE' && 'electron' in process.versions
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value === undefined || isOurs(name) ? [] : [[name, value]],
    ),
  )
}
