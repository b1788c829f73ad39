import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import envPaths from 'env-paths'

/** The BIDE_* variables that are no settings: places, and what Bide gives the processes that it starts. */
const OTHER_VARIABLE = /^BIDE_(?:DATA|CONFIG|DEBUG|TOKEN|CREDENTIAL|(?:SESSION|MCP|TEST)(?:_.*)?)$/

/** The BIDE_* variables that claim to be settings. An empty one counts as unset, as CI systems expect. */
export function settingVariables(env: NodeJS.ProcessEnv): { variable: string; name: string; text: string }[] {
  return Object.entries(env).flatMap(([variable, text]) => {
    if (!variable.startsWith('BIDE_') || OTHER_VARIABLE.test(variable) || !text) return []
    const words = variable.slice('BIDE_'.length).toLowerCase()
    return { variable, name: words.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()), text }
  })
}

/** The data folder: the flag, then BIDE_DATA, then the platform's place for state. */
export function findDataDir(flag?: string, env = process.env): string {
  const paths = envPaths('bide', { suffix: '' })
  // env-paths calls XDG's state folder `log`. macOS has no such place, and its `log` is only for logs.
  return resolve(flag || env['BIDE_DATA'] || (process.platform === 'darwin' ? paths.data : paths.log))
}

/** The config file: BIDE_CONFIG, then the platform's place for config. */
export function findConfigFile(env = process.env): string {
  if (env['BIDE_CONFIG']) return resolve(env['BIDE_CONFIG'])
  const { config } = envPaths('bide', { suffix: '' })
  const [usual, short] = [resolve(config, 'config.yaml'), resolve(config, 'config.yml')]
  return !existsSync(usual) && existsSync(short) ? short : usual
}
