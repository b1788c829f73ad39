import { basename } from 'node:path'

const SHELL = /^-?(ba|da|z|k|fi|a)?sh$/
const TOOL_SERVER =
  /(^|[^a-z])(mcp|lsp)([^a-z]|$)|modelcontextprotocol|lang(uage)?[-_]?server|tsserver|^--stdio$|^(gopls|clangd|rust-analyzer|caffeinate)$/i
const DESKTOP_PROGRAM =
  /^(code(-insiders)?|codium|cursor|zed|subl(ime_text)?|idea|firefox(-esr|-bin)?|(google-)?chrome|chromium(-browser)?|brave|msedge|soffice(\.bin)?|gedit|kate|nautilus|evince|okular|gimp|inkscape|vlc|xterm|kitty|alacritty|konsole)$/
const MAC_APPLICATION = /^(\/System)?\/Applications\/((?!\.app\/).)+\.app\/Contents\/MacOS\//
const AUTOMATED_BROWSER = /^--?(headless|remote-debugging-pipe|enable-automation)/
/** One of these serves all of the user's terminals, whoever happened to start it. */
const SHARED_DAEMON = /^(tmux(:.*)?|screen|SCREEN|zellij|ssh-agent|gpg-agent|dbus-daemon|watchman)$/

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

/** Something that the user may be working in by now, and that a stop therefore leaves running. */
export function isApplication(argv: readonly string[]): boolean {
  if (SHARED_DAEMON.test(programOf(argv))) return true
  const isDesktop = DESKTOP_PROGRAM.test(programOf(argv)) || MAC_APPLICATION.test(argv.join(' '))
  // A browser's helpers follow the fate of the process that started them.
  const words = argv.join(' ').split(' ')
  return isDesktop && !words.some((word) => AUTOMATED_BROWSER.test(word) || word.startsWith('--type='))
}
