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
