/** Who and where the user is, their language and their desktop. */
const ACCOUNT = /^(?:USER|LOGNAME|SHELL|TERM|TZ|LANG|LANGUAGE|LC_\w+|XDG_\w+|(?:WAYLAND_)?DISPLAY|XAUTHORITY)$/
/** Where programs, their settings and their sockets are, as in `PATH`, `CODEX_HOME` and `SSL_CERT_FILE`. */
const PLACE = /^\w*(?:PATH|HOME|DIR|ROOT|PREFIX|_SOCK|_BUS_ADDRESS|_CERT_FILE|_CA_CERTS|_CA_BUNDLE)$/
const SECRET = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/
const PROXY = /^(?:https?|all|no)_proxy$/i

/**
 * What a daemon lends to the sessions that name no environment, if the command that started it only came for a session
 * of its own. It is enough to find programs and logins, and has none of that caller's keys.
 */
export function lentEnvironment(env: NodeJS.ProcessEnv): Record<string, string> {
  const mayLend = (name: string, value: string): boolean =>
    PROXY.test(name) ? !value.includes('@') : (ACCOUNT.test(name) || PLACE.test(name)) && !SECRET.test(name)
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value !== undefined && mayLend(name, value) ? [[name, value]] : [],
    ),
  )
}
