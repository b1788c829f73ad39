const STEERS_PROGRAMS =
  /^(LD|DYLD|GIT|BASH|XDG|PERL|LESS|ACK|RIPGREP|AWK|GAWK|POSIXLY|MALLOC|GLIBC|SSH|PS\d)|^(HOME|IFS|ENV|TMPDIR|VISUAL|path)$|PATH|PAGER|EDITOR|SHELL|CONFIG|OPT|COMMAND|RC$/
const NAMES_FILE_OR_PROGRAM = /FILE|DIR|LOG|OUT|TRACE|TE?MP|CMD|PROG|BIN|EXEC|LIB|LOAD|HOOK|HELPER|FILTER|ARGS|FLAGS/

/**
 * Whether setting a variable cannot make a walker or filter run or write anything. A shell variable matters only if
 * it is one that is exported already; in a program's environment, a name that merely sounds dangerous is doubt enough.
 */
export function isHarmlessVariable(name: string, scope: 'environment' | 'shell'): boolean {
  if (!/^\w+$/.test(name) || STEERS_PROGRAMS.test(name)) return false
  return scope === 'shell' || !NAMES_FILE_OR_PROGRAM.test(name)
}
