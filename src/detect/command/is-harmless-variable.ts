const PRESENTATION =
  /^(LC_[A-Z]+|LANG|LANGUAGE|TZ|TERM|COLUMNS|LINES|CI|TIME_STYLE|(NO|FORCE)_COLOR|CLICOLOR(_FORCE)?|(GREP|LS|JQ)_COLORS?)$/
const STEERS_PROGRAMS =
  /^(LD|DYLD|GIT|BASH|XDG|PERL|LESS|ACK|RIPGREP|AWK|GAWK|POSIXLY|MALLOC|GLIBC|PS\d)|^(HOME|IFS|ENV|TMPDIR|VISUAL|path)$|PATH|PAGER|EDITOR|SHELL|CONFIG|OPT|COMMAND|RC$/

/**
 * Whether setting a variable cannot make a walker or filter run or write anything. In a program's environment only
 * names known to be harmless pass; a shell variable passes unless it may be one that is already exported and steers programs.
 */
export function isHarmlessVariable(name: string, scope: 'environment' | 'shell'): boolean {
  if (PRESENTATION.test(name)) return true
  if (!/^\w+$/.test(name) || STEERS_PROGRAMS.test(name)) return false
  return scope === 'shell' || name === name.toLowerCase()
}
