import { basename } from 'node:path'

const SHELL = /^-?(ba|da|z|k|fi|a)?sh$/
const TOOL_SERVER =
  /(^|[^a-z])(mcp|lsp)([^a-z]|$)|modelcontextprotocol|lang(uage)?[-_]?server|tsserver|^--stdio$|^(gopls|clangd|rust-analyzer|caffeinate)$/i
const DESKTOP_PROGRAM =
  /^(code(-insiders)?|codium|cursor|zed|subl(ime_text)?|idea|firefox(-esr|-bin)?|(google-)?chrome|chromium(-browser)?|brave|msedge|soffice(\.bin)?|gedit|kate|nautilus|evince|okular|gimp|inkscape|vlc|xterm|kitty|alacritty|konsole|wezterm(-gui)?|ghostty|foot|gnome-terminal-server|gvim)$/
const MAC_APPLICATION = /^(\/System)?\/Applications\/((?!\.app\/).)+\.app\/Contents\/MacOS\//
const AUTOMATED_BROWSER = /^--?(headless|remote-debugging-pipe|enable-automation)/
/** These run the user's own commands, and name the pane or window in each one's environment. */
const MULTIPLEXER = /^(tmux(:.*)?|screen|SCREEN|zellij|abduco|shpool)$/
/** These run the user's own commands too, and may leave no such trace. */
const COMMAND_SERVER = /^(dtach|mosh-server|sshd(:.*)?|code-server|dbus-daemon|watchman)$/
const EDITOR_SERVER = /^(emacs\S*|nvim) (.* )?--((bg-|fg-)?daemon|listen)\b/
/** These serve all of the user's terminals, whoever happened to start them, and run nothing for them. */
const KEY_AGENT = /^(ssh-agent|gpg-agent|ssh: .* \[mux\])$/

/** The name of the program in an argument list, also of one that has rewritten its list as a title. */
export function programOf(argv: readonly string[]): string {
  const [first = ''] = argv
  return basename(first.startsWith('/') ? first : (first.split(' ')[0] ?? ''))
}

const isShell = (argv: readonly string[]): boolean => SHELL.test(programOf(argv))

/** `sh -c …`, as opposed to a script's file or a shell that reads its input. */
export const runsShellText = (argv: readonly string[]): boolean =>
  isShell(argv) && argv.slice(1, 5).some((word) => /^-[a-z]*c[a-z]*$/.test(word))

export const isLastingShell = (argv: readonly string[]): boolean =>
  isShell(argv) && !runsShellText(argv) && argv.slice(1).every((word) => word.startsWith('-'))

/** Judged by file names alone, so that a project in a folder called `mcp` is no server. */
export const isNamedAsServer = (argv: readonly string[]): boolean =>
  argv.slice(0, 6).some((word) => TOOL_SERVER.test(word.startsWith('@') ? word : basename(word)))

function isDesktopApplication(argv: readonly string[]): boolean {
  const isDesktop = DESKTOP_PROGRAM.test(programOf(argv)) || MAC_APPLICATION.test(argv.join(' '))
  // A browser's helpers follow the fate of the process that started them.
  const words = argv.join(' ').split(' ')
  return isDesktop && !words.some((word) => AUTOMATED_BROWSER.test(word) || word.startsWith('--type='))
}

/** Says how the user may be relying on a process by now, if at all. `name` is the system's, which for a script is its own. */
export function sharingOf(name: string, argv: readonly string[]): 'multiplexer' | 'application' | 'agent' | undefined {
  const words = isShell(argv) && basename(argv[1] ?? '') === name ? argv.slice(1) : argv
  const program = programOf(words)
  const line = [program, ...words.join(' ').split(' ').slice(1, 8)].join(' ')
  if (MULTIPLEXER.test(program)) return 'multiplexer'
  if (KEY_AGENT.test(program) || KEY_AGENT.test(line)) return 'agent'
  return COMMAND_SERVER.test(program) || EDITOR_SERVER.test(line) || isDesktopApplication(words)
    ? 'application'
    : undefined
}
