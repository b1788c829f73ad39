import { fileURLToPath } from 'node:url'

/** The `command` of an `acp` session that runs the scripted agent. Its script language is at the top of that file. */
export function baselineAcpCommand(...flags: ('--load' | '--locked' | '--mute' | '--fence')[]): string[] {
  return [process.execPath, fileURLToPath(new URL('baseline-acp-agent.mjs', import.meta.url)), ...flags]
}
